package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/giantswarm/microerror"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"berth.dev/berth/flag"
	"berth.dev/berth/pkg/project"
	"berth.dev/berth/server"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/tenantapi"
)

// crdTimeout is how many seconds the operator waits for its CRDs to be served.
const crdTimeout = 15

// No status changes while a dead leader's lease runs out. The lease is short enough that an
// outage is reported within 30 seconds even if the leader dies just before it would have done so.
const (
	leaseDuration = 12 * time.Second
	renewDeadline = 9 * time.Second
)

// run works until ctx ends or the lease is lost.
func run(ctx context.Context, cluster *rest.Config, settings flag.Operator) error {
	if given := settings.EndpointHost; given != "" {
		var ok bool
		if settings.EndpointHost, ok = validation.Host(given); !ok {
			return fmt.Errorf("--endpoint-host must be a DNS name or IP address without a scheme or port, not %q", given)
		}
	}
	if os.Getenv("GOGC") == "" {
		go paceCollections(ctx)
	}
	log.FromContext(ctx).Info("starting", "version", project.Build().Version, "namespace", settings.Namespace)

	group, ctx := errgroup.WithContext(ctx)
	var synced atomic.Bool
	monitoring := newMonitoring()
	handler, err := monitoring.handler(cluster, settings, func() error {
		if !synced.Load() {
			return errors.New("the caches have not been filled")
		}
		return nil
	})
	if err != nil {
		return err
	}
	group.Go(func() error { return server.Serve(ctx, settings.Listen, handler) })
	group.Go(func() error {
		mgr, err := awaitManager(ctx, cluster, settings)
		if err == nil {
			sessions := tenantapi.NewSessions(ctx)
			err = errors.Join(addControllers(ctx, mgr, settings, sessions, monitoring.stores), monitoring.setup(mgr, settings, sessions))
		}
		if err != nil {
			return err
		}
		go func() { synced.Store(mgr.GetCache().WaitForCacheSync(ctx)) }()
		return microerror.Mask(mgr.Start(ctx))
	})
	return group.Wait()
}

// awaitManager waits out what passes by itself. To end would earn a backoff of the kubelet's that outlasts the cause.
func awaitManager(ctx context.Context, cluster *rest.Config, settings flag.Operator) (manager.Manager, error) {
	for withoutCRDs := 0; ; time.Sleep(time.Second) {
		mgr, err := newManager(ctx, cluster, settings)
		_, unreachable := errors.AsType[*net.OpError](err)
		switch {
		case ctx.Err() != nil:
			return mgr, err
		case unreachable:
			log.FromContext(ctx).Info("waiting for the management cluster's API server", "cause", err.Error())
		case meta.IsNoMatchError(err) && withoutCRDs < crdTimeout:
			// Helm starts the operator in the same moment as it adds the CRDs.
			withoutCRDs++
		default:
			return mgr, err
		}
	}
}

func newManager(ctx context.Context, cluster *rest.Config, settings flag.Operator) (manager.Manager, error) {
	scheme, err := owned.Scheme()
	if err != nil {
		return nil, err
	}
	cluster = rest.CopyConfig(cluster)
	cluster.UserAgent = owned.Manager + "/" + project.Build().Version
	// The API server's own priority and fairness paces the operator.
	cluster.QPS = -1

	mgr, err := manager.New(cluster, manager.Options{
		Scheme:                        scheme,
		Logger:                        log.FromContext(ctx),
		Cache:                         cacheOptions(settings.Namespace),
		Metrics:                       metricsserver.Options{BindAddress: "0"},
		LeaderElection:                settings.LeaderElect,
		LeaderElectionID:              owned.Manager,
		LeaderElectionNamespace:       settings.Namespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 new(leaseDuration),
		RenewDeadline:                 new(renewDeadline),
		RetryPeriod:                   new(time.Second),
		GracefulShutdownTimeout:       new(20 * time.Second),
		// Names are unique within a manager, which is all that a process has.
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err == nil {
		err = fillCaches(ctx, mgr)
	}
	return mgr, microerror.Mask(err)
}
