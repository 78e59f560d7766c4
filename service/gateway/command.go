package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	discoveryv1 "k8s.io/api/discovery/v1"
	kuberuntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/flag"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/server"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/telemetry/logging"
)

// NewCommand returns "berth gateway".
func NewCommand() *cobra.Command {
	var settings flag.Gateway
	command := &cobra.Command{
		Use:    "gateway",
		Short:  "Serve all tenants at one address (the chart does this)",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := settings.Complete(); err != nil {
				return err
			}
			cluster, err := flag.ManagementCluster(settings.Kubeconfig)
			if err != nil {
				return err
			}
			logger, err := logging.Install(command.OutOrStdout(), false)
			if err != nil {
				return err
			}
			// Copying takes little work, and with fewer threads than cores less of it goes to waking one.
			runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0)/2, 1))
			return run(log.IntoContext(command.Context(), logger), cluster, settings)
		},
	}
	settings.Register(command.Flags())
	return command
}

func run(ctx context.Context, cluster *rest.Config, settings flag.Gateway) error {
	tenants, slices, err := clients(cluster)
	if err != nil {
		return err
	}
	// The directory and the reports go on while connections are drained.
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	d, ready := followDirectory(lifetime, tenants, slices)
	g, err := newGateway(settings.Domain, settings.ProxyProtocolFrom, newUses(d, func(ctx context.Context, r *route, used time.Time) error {
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, v1alpha1.LastUsedAnnotation, used.Format(time.RFC3339))
		return client.IgnoreNotFound(tenants.Patch(types.MergePatchType).Namespace(r.Namespace).Resource("tenantclusters").Name(r.Name).Body(patch).Do(ctx).Error())
	}))
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return err
	}
	go g.uses.run(lifetime)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(lifetime, settings.HealthListen, server.Handler(nil, nil, ready)) })
	defaultDrain.serve(ctx, listener, g.handle)
	end()
	return group.Wait()
}

func clients(cluster *rest.Config) (tenants, slices rest.Interface, err error) {
	cluster = rest.CopyConfig(cluster)
	cluster.UserAgent, cluster.QPS = owned.Manager+"-gateway", -1
	scheme := kuberuntime.NewScheme()
	connection, err := rest.HTTPClientFor(cluster)
	if err = errors.Join(err, v1alpha1.AddToScheme(scheme), discoveryv1.AddToScheme(scheme)); err != nil {
		return nil, nil, err
	}
	codecs := serializer.NewCodecFactory(scheme)
	if tenants, err = apiutil.RESTClientForGVK(v1alpha1.GroupVersion.WithKind("TenantCluster"), false, false, cluster, codecs, connection); err != nil {
		return nil, nil, err
	}
	slices, err = apiutil.RESTClientForGVK(discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice"), false, false, cluster, codecs, connection)
	return tenants, slices, err
}
