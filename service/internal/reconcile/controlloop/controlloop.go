// Package controlloop holds the settings that Berth's controllers share.
package controlloop

import (
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Options caps the backoff, so that a cured fault is noticed soon however long it lasted.
func Options(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, 15*time.Second),
	}
}

// IgnoreStatus passes over a controller's own status writes. They would
// otherwise start a new pass after each failed one, and defeat the backoff.
func IgnoreStatus() predicate.Predicate {
	unfinalized := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return len(e.ObjectOld.GetFinalizers()) > len(e.ObjectNew.GetFinalizers())
	}}
	return predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}, unfinalized)
}

// For begins a controller, in which each change of an object of a kind starts a pass, but for one of its status.
func For(mgr manager.Manager, name string, workers int, kind client.Object) *builder.Builder {
	return builder.ControllerManagedBy(mgr).Named(name).WithOptions(Options(workers)).For(kind, builder.WithPredicates(IgnoreStatus()))
}
