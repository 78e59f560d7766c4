package datastore

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/storekey"
)

// watch says what starts a pass.
func watch(mgr manager.Manager, runner reconcile.Reconciler) error {
	b := controlloop.For(mgr, name, workers, &v1alpha1.DataStore{})

	b.Watches(&v1alpha1.TenantCluster{}, changes(mgr.GetClient(), func(tenant client.Object) string { return storekey.ID(storeOf(tenant)) }),
		builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return storeOf(e.ObjectOld) != storeOf(e.ObjectNew) }}))

	for _, kind := range []client.Object{
		&appsv1.StatefulSet{}, &appsv1.Deployment{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{}, &corev1.Service{}, &corev1.Secret{},
		&policyv1.PodDisruptionBudget{}, &networkingv1.NetworkPolicy{},
	} {
		b.Watches(kind, changes(mgr.GetClient(), func(object client.Object) string { return object.GetLabels()[v1alpha1.DataStoreIDLabel] }))
	}
	return microerror.Mask(b.Complete(runner))
}

func storeOf(tenant client.Object) string {
	return tenant.(*v1alpha1.TenantCluster).Status.DataStore.Name
}

// changes asks for a pass over the store whose ID an object has. Each pass counts the store's tenants,
// so a tenant's change waits by their number, and those that come meanwhile share the pass.
func changes(reader client.Reader, storeID func(client.Object) string) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	add := func(ctx context.Context, q queue, objects ...client.Object) {
		for _, object := range objects {
			store := withID(ctx, reader, storeID(object))
			if store == nil {
				continue
			}
			var delay time.Duration
			if _, tenant := object.(*v1alpha1.TenantCluster); tenant || object.GetLabels()[v1alpha1.TenantIDLabel] != "" {
				delay = time.Duration(store.Status.Tenants+store.Status.RetainedTenants) * time.Millisecond
			}
			q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(store)}, delay)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) { add(ctx, q, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) { add(ctx, q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { add(ctx, q, e.Object) },
	}
}

func withID(ctx context.Context, reader client.Reader, id string) *v1alpha1.DataStore {
	if id == "" {
		return nil
	}
	var stores v1alpha1.DataStoreList
	if err := reader.List(ctx, &stores, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "cannot list stores")
	}
	for i := range stores.Items {
		if storekey.ID(stores.Items[i].Name) == id {
			return &stores.Items[i]
		}
	}
	return nil
}
