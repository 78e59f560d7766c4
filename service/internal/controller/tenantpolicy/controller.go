// Package tenantpolicy is the TenantPolicy controller. chain.go lists what it does. The rules themselves
// are kept by the admission policy berth-limits, and again by the controllers of the kinds that they concern.
package tenantpolicy

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const name = "tenantpolicy"

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, objects owned.Objects) error {
	recorder := mgr.GetEventRecorder(owned.Manager)
	runner, err := controlloop.NewRunner(objects, resources(objects), chain.Config[*v1alpha1.TenantPolicy, *controllercontext.Context]{
		Name:            name,
		Finalizer:       "berth.dev/policy",
		NewContext:      controllercontext.New,
		SummarizePaused: func(policy *v1alpha1.TenantPolicy) { chain.MarkUnobserved(policy) },
		Summarize:       summarize,
		StatusWritten:   controlloop.Record(recorder, controlloop.ReadyEvents[*v1alpha1.TenantPolicy]("Reconcile")),
	})
	if err != nil {
		return err
	}
	comesOrGoes := builder.WithPredicates(predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }})
	all := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		return controlloop.Matching(ctx, objects.Client, &v1alpha1.TenantPolicyList{}, controlloop.Any)
	})
	return microerror.Mask(controlloop.For(mgr, name, 1, &v1alpha1.TenantPolicy{}).
		Watches(&corev1.Namespace{}, all).
		Watches(&v1alpha1.TenantCluster{}, all, comesOrGoes).
		Watches(&v1alpha1.DataStore{}, all, comesOrGoes).
		Watches(&v1alpha1.TenantTemplate{}, all, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&corev1.ResourceQuota{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
			before, after := e.ObjectOld.(*corev1.ResourceQuota), e.ObjectNew.(*corev1.ResourceQuota)
			return !equality.Semantic.DeepEqual(before.Spec, after.Spec) || len(after.Status.Used) < len(after.Status.Hard)
		}})).
		Complete(runner))
}

func summarize(cc *controllercontext.Context) {
	message := "The policy is in force. Each tenant's condition WithinPolicy says whether that tenant complies."
	if cc.Object.Status.ObservedGeneration = cc.Object.Generation; cc.Object.Status.Namespaces == 0 {
		message = "The policy is valid, and selects no namespace."
	}
	controlloop.SetReady(cc.Pass, message)
}
