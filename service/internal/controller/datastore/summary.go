package datastore

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// summarize sets the conditions other than Ready, and Ready where health did not get to run.
func summarize(cc *controllercontext.Context) {
	outcome, problem := cc.Outcome(), cc.Members.Problem
	cc.Object.Status.ObservedGeneration = cc.Object.Generation

	work := cmp.Or(cc.Change, problem, cc.Proxy.Down, cc.Proxy.Short)
	if len(outcome.Errors) > 0 {
		work = controlloop.CauseOf(outcome.Errors[0])
	}
	switch {
	case cc.Object.DeletionTimestamp != nil && !cc.InUse:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, v1alpha1.ReasonTerminating, work.Message)
	case !cc.Checked:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionUnknown, work.Reason, work.Message)
	}
	if !cc.Checked && cc.Object.Status.Limit != nil {
		cc.SetCondition(v1alpha1.ConditionSpaceAvailable, metav1.ConditionUnknown, cmp.Or(work.Reason, v1alpha1.ReasonTerminating), "The size was not observed.")
	}
	setDegraded(cc, work)
	stall := controlloop.CauseOf(outcome.First(chain.ClassInvalid))
	controlloop.SetProgress(cc.Pass, work, stall)
	if cc.Outdated != "" && work.None() && stall.None() {
		cc.SetCondition(v1alpha1.ConditionReconciling, metav1.ConditionFalse, v1alpha1.ReasonRestartPending, fmt.Sprintf(
			"The leader, %s, runs with the settings of an earlier Berth. Its restart can fail writes, so choose the time: delete that pod in Berth's namespace.",
			cc.Outdated))
	}
}

func setDegraded(cc *controllercontext.Context, work controlloop.Cause) {
	set := func(status metav1.ConditionStatus, reason, message string) {
		cc.SetCondition(v1alpha1.ConditionDegraded, status, reason, message)
	}
	switch problem := cc.Members.Problem; {
	case cc.Managed() != nil && cc.Members.Wanted == 0, cc.Managed() == nil && len(cc.Reports)+len(cc.Silent) == 0:
		set(metav1.ConditionUnknown, cmp.Or(work.Reason, v1alpha1.ReasonProvisioning), "The members were not observed.")
	case problem.Reason == v1alpha1.ReasonProvisioning:
		set(metav1.ConditionFalse, v1alpha1.ReasonFunctional, "No pod of this store has failed.")
	case !problem.None():
		set(metav1.ConditionTrue, problem.Reason, problem.Message)
	case len(cc.Silent) > 0:
		set(metav1.ConditionTrue, v1alpha1.ReasonMemberDown, fmt.Sprintf(
			"%d of %d members do not answer the operator: %s.", len(cc.Silent), len(cc.Silent)+len(cc.Reports), strings.Join(cc.Silent, ", ")))
	case !cc.Proxy.Short.None():
		set(metav1.ConditionTrue, cc.Proxy.Short.Reason, cc.Proxy.Short.Message)
	case cc.Members.SharedNode != "":
		set(metav1.ConditionFalse, v1alpha1.ReasonFunctional, "No member is down. Node "+cc.Members.SharedNode+" runs most of them, so the store needs that node.")
	default:
		set(metav1.ConditionFalse, v1alpha1.ReasonFunctional, "No member is down.")
	}
}
