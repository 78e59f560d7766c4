package datastore

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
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

	work := problem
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

// transition returns the event for a change in why the store is or is not Ready.
func transition(before, after *v1alpha1.DataStore) (controlloop.Event, bool) {
	was, is := meta.FindStatusCondition(before.Status.Conditions, v1alpha1.ConditionReady), meta.FindStatusCondition(after.Status.Conditions, v1alpha1.ConditionReady)
	if is == nil || is.Reason == v1alpha1.ReasonProvisioning || was != nil && was.Reason == is.Reason {
		return controlloop.Event{}, false
	}
	event := controlloop.Event{Type: corev1.EventTypeWarning, Reason: is.Reason, Action: "Check", Message: is.Message}
	if is.Status == metav1.ConditionTrue || is.Reason == v1alpha1.ReasonTerminating {
		event.Type = corev1.EventTypeNormal
	}
	return event, true
}
