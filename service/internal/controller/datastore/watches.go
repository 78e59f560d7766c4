package datastore

import (
	"context"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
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

	b.Watches(&v1alpha1.TenantCluster{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, tenant client.Object) []reconcile.Request {
		if storeOf(tenant) == "" {
			return nil
		}
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: storeOf(tenant)}}}
	}), builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return storeOf(e.ObjectOld) != storeOf(e.ObjectNew) }}))

	for _, kind := range []client.Object{
		&appsv1.StatefulSet{}, &appsv1.Deployment{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{}, &corev1.Service{}, &corev1.Secret{},
		&policyv1.PodDisruptionBudget{}, &networkingv1.NetworkPolicy{},
	} {
		b.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
			return ownerOf(ctx, mgr.GetClient(), object)
		}))
	}
	return microerror.Mask(b.Complete(runner))
}

func storeOf(tenant client.Object) string {
	return tenant.(*v1alpha1.TenantCluster).Status.DataStore.Name
}

func ownerOf(ctx context.Context, reader client.Reader, object client.Object) []reconcile.Request {
	id := object.GetLabels()[v1alpha1.DataStoreIDLabel]
	if id == "" {
		return nil
	}
	var stores v1alpha1.DataStoreList
	if err := reader.List(ctx, &stores, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "cannot list stores")
	}
	for i := range stores.Items {
		if store := stores.Items[i].Name; storekey.ID(store) == id {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: store}}}
		}
	}
	return nil
}
