// Package nodepool is the NodePool controller. chain.go lists what it does.
package nodepool

import (
	"cmp"
	"context"
	"net/netip"
	"time"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/claims"
	"berth.dev/berth/service/internal/workers/poolkey"
)

const (
	name      = "nodepool"
	finalizer = "berth.dev/nodepool"
	workers   = 4
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	Claims  *claims.Claims
	// Workers uses the sessions that the TenantCluster controller opens.
	Workers tenantapi.Workers
	// Namespace is Berth's own, where the keyrings say which deleted tenants can come back.
	Namespace string

	// The rest is for pools of pods and microVMs. The operator's flags explain it.
	Nodes                    nodespec.Settings
	BlockedRanges            []netip.Prefix
	Gateway                  gatewayname.Gateway
	GracePeriod, FailedAfter time.Duration
}

// Setup adds the controller to a manager. Its requests to tenants end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, config Config) error {
	changed, wake := controlloop.Wakeups(ctx)
	runner, err := newRunner(config, newJobs(ctx, changed), mgr.GetEventRecorder(owned.Manager), time.Now)
	if err != nil {
		return err
	}
	poolsOf := func(ctx context.Context, namespace string, match func(*v1alpha1.NodePool) bool) []reconcile.Request {
		return controlloop.Matching(ctx, mgr.GetClient(), &v1alpha1.NodePoolList{}, match, client.InNamespace(namespace))
	}
	ofTenant := func(ctx context.Context, tenant types.NamespacedName) []reconcile.Request {
		return poolsOf(ctx, tenant.Namespace, func(pool *v1alpha1.NodePool) bool { return poolkey.Tenant(pool) == tenant })
	}
	config.Workers.Notify(func(tenant types.NamespacedName) {
		for _, request := range ofTenant(ctx, tenant) {
			changed(request.NamespacedName)
		}
	})
	runningNodes := func(namespace func(client.Object) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
			return poolsOf(ctx, namespace(object), poolkey.RunsNodes)
		})
	}
	// A pod has its pool's label. Disks and Services have only their tenant's.
	labelled := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
		marks := object.GetLabels()
		pool, tenant := marks[v1alpha1.PoolIDLabel], cmp.Or(marks[v1alpha1.LoadBalancerOfLabel], marks[v1alpha1.TenantIDLabel])
		if _, isPod := object.(*corev1.Pod); pool == "" && (isPod || tenant == "") {
			return nil
		}
		return poolsOf(ctx, object.GetNamespace(), func(p *v1alpha1.NodePool) bool {
			return poolkey.RunsNodes(p) && (p.Status.ID == pool || pool == "" && p.Status.TenantID == tenant)
		})
	})
	return microerror.Mask(controlloop.For(mgr, name, workers, &v1alpha1.NodePool{}).
		Owns(&appsv1.Deployment{}).Owns(&corev1.Secret{}).Owns(&networkingv1.NetworkPolicy{}).
		Watches(&corev1.Pod{}, labelled).Watches(&corev1.PersistentVolumeClaim{}, labelled).Watches(&corev1.Service{}, labelled).
		Watches(&v1alpha1.TenantPolicy{}, runningNodes(client.Object.GetNamespace), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&corev1.Namespace{}, runningNodes(client.Object.GetName), builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&v1alpha1.Host{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, host client.Object) []reconcile.Request {
			return poolsOf(ctx, host.GetNamespace(), func(*v1alpha1.NodePool) bool { return true })
		})).
		Watches(&v1alpha1.TenantCluster{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, tenant client.Object) []reconcile.Request {
			return ofTenant(ctx, client.ObjectKeyFromObject(tenant))
		})).
		// A keyring goes when its tenant is erased.
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) []reconcile.Request {
			if tenant, ok := tenantrecord.TenantOf(secret.(*corev1.Secret)); ok {
				return ofTenant(ctx, tenant)
			}
			return nil
		}), builder.WithPredicates(predicate.Funcs{
			CreateFunc: func(event.CreateEvent) bool { return false }, UpdateFunc: func(event.UpdateEvent) bool { return false },
		})).
		WatchesRawSource(wake).Complete(runner))
}

func newJobs(ctx context.Context, ended func(types.NamespacedName)) jobs.Jobs[rounds.Results] {
	return jobs.New[rounds.Results](ctx, jobs.Unlimited, ended)
}

func newRunner(config Config, background jobs.Jobs[rounds.Results], recorder events.EventRecorder, now func() time.Time) (reconcile.Reconciler, error) {
	requests := rounds.New(background)
	return controlloop.NewRunner(config.Objects, resources(config, requests), chain.Config[*v1alpha1.NodePool, *controllercontext.Context]{
		Name:            name,
		Finalizer:       finalizer,
		NewContext:      controllercontext.New,
		Summarize:       summarize,
		SummarizePaused: func(pool *v1alpha1.NodePool) { chain.MarkUnobserved(pool) },
		Gone:            requests.Forget,
		Paused:          requests.Forget,
		Now:             now,
		StatusWritten:   controlloop.Record(recorder, controlloop.ReadyEvents[*v1alpha1.NodePool]("Reconcile")),
	})
}
