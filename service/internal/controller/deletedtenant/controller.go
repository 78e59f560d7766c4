// Package deletedtenant looks after the data that no tenant uses: that of deleted tenants, and what restores replaced.
// It lists each as a DeletedTenant, brings it back or erases it on request, and erases it when its time is up.
//
// The keyrings are the only record, and a pass is over all those of one namespace and name. A DeletedTenant holds no
// finalizer and may go with its namespace at any moment, so this is a plain reconciler and not a chain over that kind.
package deletedtenant

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

const workers = 4

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores
	// Namespace is Berth's own.
	Namespace string
	// GracePeriod is how long replaced data stays once the restored tenant serves.
	GracePeriod time.Duration `config:"optional"`
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, config Config) error {
	if err := requirement.Check(config); err != nil {
		return err
	}
	return microerror.Mask(builder.ControllerManagedBy(mgr).Named("deletedtenant").WithOptions(controlloop.Options(workers)).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, secret client.Object) []reconcile.Request {
			if tenant, ok := tenantrecord.TenantOf(secret.(*corev1.Secret)); ok && secret.GetNamespace() == config.Namespace {
				return []reconcile.Request{{NamespacedName: tenant}}
			}
			return nil
		})).
		Watches(&v1alpha1.DeletedTenant{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, entry client.Object) []reconcile.Request {
			if status := entry.(*v1alpha1.DeletedTenant).Status; status.TenantName != "" {
				return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: status.TenantNamespace, Name: status.TenantName}}}
			}
			return nil
		})).
		Watches(&v1alpha1.TenantCluster{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(predicate.Funcs{
			UpdateFunc: func(e event.UpdateEvent) bool {
				return tenantstate.Serves(e.ObjectOld.(*v1alpha1.TenantCluster)) != tenantstate.Serves(e.ObjectNew.(*v1alpha1.TenantCluster))
			},
		})).
		Complete(newReconciler(config, time.Now)))
}
