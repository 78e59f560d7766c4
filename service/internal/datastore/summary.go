package datastore

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/datastore/controllercontext"
)

// summarize sets the conditions other than Ready, and Ready where health did not get to run.
func summarize(cc *controllercontext.Context) {
	outcome, problem := cc.Outcome(), cc.Members.Problem
	cc.Object.Status.ObservedGeneration = cc.Object.Generation

	work := cmp.Or(cc.Change, problem)
	if len(outcome.Errors) > 0 {
		work = controlloop.CauseOf(outcome.Errors[0])
	}
	switch {
	case cc.Object.DeletionTimestamp != nil && !cc.InUse:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonTerminating, work.Message)
	case !cc.Checked:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionUnknown, work.Reason, work.Message)
	}
	switch {
	case cc.Managed() != nil && cc.Members.Wanted == 0:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionUnknown, work.Reason, "The members were not observed.")
	case problem.None() || problem.Reason == v1alpha1.ReasonProvisioning:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionFalse, v1alpha1.ReasonFunctional, "No pod of this store has failed.")
	default:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, problem.Reason, problem.Message)
	}
	controlloop.SetProgress(cc.Pass, work, controlloop.CauseOf(outcome.First(chain.ClassInvalid)))
}
