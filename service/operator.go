package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/giantswarm/microerror"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"berth.dev/berth/flag"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
	"berth.dev/berth/server"
	"berth.dev/berth/service/internal/backup"
	"berth.dev/berth/service/internal/bucket"
	"berth.dev/berth/service/internal/claims"
	"berth.dev/berth/service/internal/datastore"
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/host"
	"berth.dev/berth/service/internal/nodepool"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/restore"
	"berth.dev/berth/service/internal/tenant"
	"berth.dev/berth/service/internal/tenant/validation"
	"berth.dev/berth/service/internal/tenantclient"
)

// crdPatience is how many seconds the operator waits for its CRDs to be served.
const crdPatience = 15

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
	log.FromContext(ctx).Info("starting", "version", project.Build().Version, "namespace", settings.Namespace)

	group, ctx := errgroup.WithContext(ctx)
	var synced atomic.Bool
	group.Go(func() error {
		return server.Serve(ctx, settings.Listen, server.Handler(metrics.Registry, func() error {
			if !synced.Load() {
				return errors.New("the caches have not been filled")
			}
			return nil
		}))
	})
	group.Go(func() error {
		mgr, err := awaitManager(ctx, cluster, settings)
		if err == nil {
			err = addControllers(ctx, mgr, settings)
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
		case meta.IsNoMatchError(err) && withoutCRDs < crdPatience:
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

func addControllers(ctx context.Context, mgr manager.Manager, settings flag.Operator) error {
	objects := owned.Objects{Client: mgr.GetClient(), Live: mgr.GetAPIReader()}
	stores := etcd.NewPool(objects, settings.Namespace)
	context.AfterFunc(ctx, stores.CloseAll)

	if store := settings.DefaultStore; store.Create {
		managed := v1alpha1.ManagedEtcd{Replicas: store.Replicas, Size: &store.Size.Quantity, StorageClassName: store.StorageClass}
		if err := mgr.Add(datastore.MakeDefault(objects, managed)); err != nil {
			return microerror.Mask(err)
		}
	}
	sessions := tenantclient.NewSessions(ctx)
	return errors.Join(
		host.Setup(mgr, host.Config{Objects: objects, Mirror: settings.HostMirror}),
		nodepool.Setup(ctx, mgr, nodepool.Config{Objects: objects, Claims: claims.New(objects), Workers: sessions}),
		datastore.Setup(ctx, mgr, datastore.Config{
			Objects: objects, Stores: stores, Namespace: settings.Namespace, Image: settings.EtcdImage, Seeder: datastore.Seeder(settings.Image),
		}),
		restore.Setup(ctx, mgr, restore.Config{Objects: objects, Stores: stores, Buckets: bucket.New(objects.Live), Namespace: settings.Namespace}),
		backup.Setup(ctx, mgr, backup.Config{Objects: objects, Stores: stores, Buckets: bucket.New(objects.Live), Namespace: settings.Namespace}),
		tenant.Setup(ctx, mgr, tenant.Config{
			Objects:   objects,
			Stores:    stores,
			Sessions:  sessions,
			Namespace: settings.Namespace,
			Releases:  settings.Versions,
			Components: v1alpha1.Components{
				ImageRegistry:      settings.ImageRegistry,
				CoreDNS:            settings.CoreDNSImage,
				KonnectivityServer: settings.KonnectivityServerImage,
				KonnectivityAgent:  settings.KonnectivityAgentImage,
			},
			DefaultHost:   settings.EndpointHost,
			BlockedRanges: settings.BlockedRanges,
			FailedAfter:   settings.FailedAfter,
			Workers:       settings.Workers,
		}),
	)
}
