// Package rollout is the FleetRollout controller. chain.go lists what it does.
package rollout

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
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
	"berth.dev/berth/service/internal/controller/rollout/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const name = "fleetrollout"

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, objects owned.Objects) error {
	runner, err := newRunner(objects, mgr.GetEventRecorder(owned.Manager), time.Now)
	if err != nil {
		return err
	}
	concerned := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		return controlloop.Matching(ctx, objects.Client, &v1alpha1.FleetRolloutList{}, func(r *v1alpha1.FleetRollout) bool {
			return r.Status.Phase != v1alpha1.RolloutComplete || r.Name == changed.GetAnnotations()[v1alpha1.RolloutAnnotation]
		})
	})
	return microerror.Mask(controlloop.For(mgr, name, 1, &v1alpha1.FleetRollout{}).
		Watches(&v1alpha1.TenantCluster{}, concerned).
		Watches(&v1alpha1.TenantPolicy{}, concerned, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&v1alpha1.TenantTemplate{}, concerned, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		// One that goes without letting go of its tenants leaves them free.
		Watches(&v1alpha1.FleetRollout{}, concerned, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }})).
		Complete(runner))
}

func newRunner(objects owned.Objects, recorder events.EventRecorder, now func() time.Time) (reconcile.Reconciler, error) {
	return controlloop.NewRunner(objects, resources(objects), chain.Config[*v1alpha1.FleetRollout, *controllercontext.Context]{
		Name:       name,
		Finalizer:  "berth.dev/rollout",
		NewContext: controllercontext.New,
		Summarize:  summarize,
		SummarizePaused: func(r *v1alpha1.FleetRollout) {
			if r.Status.Phase != v1alpha1.RolloutComplete && r.Status.Phase != v1alpha1.RolloutHalted {
				r.Status.Phase = v1alpha1.RolloutPaused
			}
			// Completion and a halt have happened, whatever the tenants do now.
			chain.MarkUnobserved(r, v1alpha1.ConditionReady, v1alpha1.ConditionStalled)
		},
		Now:           now,
		StatusWritten: controlloop.Record(recorder, transitions),
	})
}
