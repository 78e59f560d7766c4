package restore

import (
	"context"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/foreign"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// watch says what starts a pass. Few restores are under way at once, so
// each hears of its whole namespace, and of every DataStore, which has none.
func watch(mgr manager.Manager, names *foreign.Names, runner reconcile.Reconciler, wakeups source.Source) error {
	underWay := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
		unfinished := func(restore *v1alpha1.TenantRestore) bool { return !restore.Status.Finished() }
		return controlloop.Matching(ctx, mgr.GetClient(), &v1alpha1.TenantRestoreList{}, unfinished, client.InNamespace(object.GetNamespace()))
	})
	b := controlloop.For(mgr, name, workers, &v1alpha1.TenantRestore{}).WatchesRawSource(wakeups)
	names.Watch(b, "Secret", underWay)
	for _, kind := range []client.Object{&v1alpha1.TenantCluster{}, &v1alpha1.TenantBackup{}, &v1alpha1.DataStore{}, &appsv1.Deployment{}, &corev1.Pod{}} {
		b.Watches(kind, underWay)
	}
	return microerror.Mask(b.Complete(runner))
}
