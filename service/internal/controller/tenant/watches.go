package tenant

import (
	"context"
	"strings"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/optional"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/workers/poolkey"
)

const (
	name       = "tenantcluster"
	idIndex    = "status.id"
	storeIndex = "status.dataStore.name"
)

// watch says what starts a pass.
func watch(ctx context.Context, mgr manager.Manager, runner reconcile.Reconciler, wake source.Source, config Config) error {
	for index, value := range map[string]func(*v1alpha1.TenantCluster) []string{
		idIndex:    func(t *v1alpha1.TenantCluster) []string { return []string{t.Status.ID} },
		storeIndex: func(t *v1alpha1.TenantCluster) []string { return []string{t.Status.DataStore.Name} },
		needsIndex: needs,
	} {
		extract := func(o client.Object) []string { return value(o.(*v1alpha1.TenantCluster)) }
		if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.TenantCluster{}, index, extract); err != nil {
			return microerror.Mask(err)
		}
	}
	tenants := mgr.GetClient()

	b := controlloop.For(mgr, name, config.Workers, &v1alpha1.TenantCluster{}).WatchesRawSource(wake)

	// Any change of a store may give a waiting tenant its place; only its health concerns those that have one.
	b.Watches(&v1alpha1.DataStore{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		return lookUp(ctx, tenants, storeIndex, "")
	}))
	b.Watches(&v1alpha1.DataStore{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, store client.Object) []reconcile.Request {
		return lookUp(ctx, tenants, storeIndex, store.GetName())
	}), builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !equality.Semantic.DeepEqual(e.ObjectOld.(*v1alpha1.DataStore).Status.Conditions, e.ObjectNew.(*v1alpha1.DataStore).Status.Conditions)
	}}))

	b.Watches(&v1alpha1.TenantBackup{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, backup client.Object) []reconcile.Request {
		tenant := strings.ToLower(strings.TrimSpace(backup.(*v1alpha1.TenantBackup).Spec.ClusterName))
		return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: backup.GetNamespace(), Name: tenant}}}
	}))

	b.Watches(&v1alpha1.NodePool{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pool client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: poolkey.Tenant(pool.(*v1alpha1.NodePool))}}
	}))

	watchPolicies(b, tenants)
	watchSelfService(b, tenants, config.CostLabels)
	watchForeign(b, tenants, config.Foreign)
	for _, kind := range []client.Object{
		&appsv1.Deployment{}, &corev1.Pod{}, &corev1.Service{}, &corev1.Secret{}, &policyv1.PodDisruptionBudget{}, &networkingv1.NetworkPolicy{},
	} {
		b.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
			return ownerOf(ctx, tenants, object)
		}))
	}
	c, err := b.Build(runner)
	if err != nil {
		return microerror.Mask(err)
	}
	config.ClusterAPI.Extend(c, clusterAPIWatches()...)
	return nil
}

// watchPolicies also tells a namespace's tenants when one of them goes, since that may leave a place.
func watchPolicies(b *builder.Builder, tenants client.Reader) {
	in := func(namespace func(client.Object) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
			return list(ctx, tenants, client.InNamespace(namespace(object)))
		})
	}
	b.Watches(&v1alpha1.TenantPolicy{}, in(client.Object.GetNamespace), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	b.Watches(&corev1.Namespace{}, in(client.Object.GetName), builder.WithPredicates(predicate.LabelChangedPredicate{}))
	b.Watches(&v1alpha1.TenantCluster{}, in(client.Object.GetNamespace), builder.WithPredicates(predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
		DeleteFunc: func(e event.DeleteEvent) bool {
			return meta.FindStatusCondition(e.Object.(*v1alpha1.TenantCluster).Status.Conditions, v1alpha1.ConditionWithinPolicy) != nil
		},
	}))
}

func clusterAPIWatches() []optional.Watch {
	ofCluster := func(_ context.Context, object client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: object.GetNamespace(), Name: clusterapi.ClusterName(object)}}}
	}
	specs := predicate.GenerationChangedPredicate{}
	gotNode := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.(*clusterv1.Machine).Status.NodeRef != e.ObjectNew.(*clusterv1.Machine).Status.NodeRef
	}}
	return []optional.Watch{
		{Kind: &clusterv1.Cluster{}, Requests: optional.Self, Filter: specs},
		{Kind: &controlplanev1.BerthControlPlane{}, Requests: ofCluster, Filter: predicate.AnnotationChangedPredicate{}},
		{Kind: &clusterv1.MachineDeployment{}, Requests: ofCluster, Filter: specs},
		{Kind: &clusterv1.Machine{}, Requests: ofCluster, Filter: predicate.Or[client.Object](specs, gotNode)},
	}
}

// ownerOf prefers the owner reference, which does not depend on the cache having seen the tenant's ID.
func ownerOf(ctx context.Context, tenants client.Reader, object client.Object) []reconcile.Request {
	for _, reference := range object.GetOwnerReferences() {
		if reference.Kind == "TenantCluster" {
			return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: object.GetNamespace(), Name: reference.Name}}}
		}
	}
	if secret, ok := object.(*corev1.Secret); ok {
		// Any keyring of a name concerns the tenant of that name, which may not have its ID yet.
		if tenant, ok := tenantrecord.TenantOf(secret); ok {
			return []reconcile.Request{{NamespacedName: tenant}}
		}
	}
	if id := object.GetLabels()[v1alpha1.TenantIDLabel]; id != "" {
		return lookUp(ctx, tenants, idIndex, id)
	}
	return nil
}

func lookUp(ctx context.Context, tenants client.Reader, index, value string) []reconcile.Request {
	return list(ctx, tenants, client.MatchingFields{index: value})
}

func list(ctx context.Context, tenants client.Reader, which client.ListOption) []reconcile.Request {
	return controlloop.Matching(ctx, tenants, &v1alpha1.TenantClusterList{}, controlloop.Any, which)
}
