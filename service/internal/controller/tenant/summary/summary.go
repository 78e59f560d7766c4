// Package summary derives a tenant's phase, history and top conditions from
// what the resources of a pass found. It makes no request.
package summary

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// verdict is a phase and its Ready condition.
type verdict struct {
	phase           v1alpha1.TenantPhase
	ready           metav1.ConditionStatus
	reason, message string
	// work, if set, is what is under way.
	work controlloop.Cause
	// wait, if set, is what an update needs of the nodes' owner. It is neither work nor a stall.
	wait controlloop.Cause
}

// Write completes the status. A first start that has had a fault for failedAfter is Failed.
func Write(cc *controllercontext.Context, failedAfter time.Duration) {
	status, outcome := &cc.Object.Status, cc.Outcome()
	deleting := cc.Object.DeletionTimestamp != nil
	stall := controlloop.CauseOf(outcome.First(chain.ClassInvalid))
	// A pass that stopped to store a fact has not heard from the resource that stalled the last one.
	if last := cc.Condition(v1alpha1.ConditionStalled); outcome.StatusWritten && !deleting && stall.None() &&
		last.Status == metav1.ConditionTrue && last.Reason != v1alpha1.ReasonOverdue && last.ObservedGeneration == cc.Object.Generation {
		stall = controlloop.Cause{Reason: last.Reason, Message: last.Message}
	}

	if deleting {
		status.Nodes = nil
	} else {
		forgetUnobserved(cc, stall)
		writeNodes(cc)
	}
	history := lifecycle.Advance(cc.History(), observe(cc, stall), cc.Now)
	if history.Started() && !cc.History().Started() {
		// Resources that waited for the first start have no watch to tell them of it.
		cc.RequeueAfter(0)
	}
	status.History, status.VersionHistory, status.AwaitsPools = history.Steps, history.Versions, history.AwaitsPools
	status.ObservedGeneration = cc.Object.Generation

	recordWake(cc)
	var v verdict
	switch {
	case deleting:
		v = terminating(cc)
	case cc.Stopped():
		status.FailingSince = nil
		v = stopped(cc)
		withdrawAvailable(cc, v)
		// A sleeper's phase does not show that an edit was refused.
		if v.phase == v1alpha1.TenantSleeping && !stall.None() {
			v.message = stall.Message + " " + v.message
		}
	case history.Started():
		status.FailingSince = nil
		v = running(cc, stall)
	default:
		v = starting(cc, stall, failedAfter)
	}
	recordWait(cc, v)
	stall = cmp.Or(stall, overdue(cc, v))

	status.Phase = v.phase
	cc.SetCondition(v1alpha1.ConditionReady, v.ready, v.reason, v.message)
	controlloop.SetProgress(cc.Pass, v.work, stall)
	if wait := cmp.Or(v.wait, rotation(cc)); !wait.None() && v.work.None() && stall.None() && !cc.Stopped() {
		cc.SetCondition(v1alpha1.ConditionReconciling, metav1.ConditionFalse, wait.Reason, wait.Message)
	}
}

func observe(cc *controllercontext.Context, stall controlloop.Cause) lifecycle.Observation {
	seen := lifecycle.Observation{Deleting: cc.Object.DeletionTimestamp != nil, PoolsShort: !shortPool(cc).None()}
	switch {
	case cc.Spec == nil:
	case cc.History().Started():
		seen.Target, seen.Running = cc.Spec.Version, uniformVersion(cc)
	case stall.Reason != v1alpha1.ReasonValidationFailed:
		// Retained data starts at its own version, and is updated from there.
		seen.Target, seen.Running = cmp.Or(cc.Object.Status.StepVersion, cc.Spec.Version), uniformVersion(cc)
		// A user's bad manifest does not keep the tenant from being used, or from being fixed.
		open := slices.DeleteFunc(unmet(cc, tenantstate.Steps...), func(c metav1.Condition) bool {
			return c.Reason == v1alpha1.ReasonManifestFailed || c.Reason == v1alpha1.ReasonWebhookUnavailable
		})
		seen.Started = cc.RolledOut && cc.Connected && len(open) == 0 && nodesKnown(cc)
	}
	return seen
}

func terminating(cc *controllercontext.Context) verdict {
	message := "Deleting the tenant."
	if errs := cc.Outcome().Errors; len(errs) > 0 {
		message = controlloop.CauseOf(errs[0]).Message
	}
	// What the steps last said is no longer kept up, so it must not stand.
	for _, condition := range cc.Object.Status.Conditions {
		switch condition.Type {
		case v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled, v1alpha1.ConditionPaused:
		default:
			cc.SetCondition(condition.Type, metav1.ConditionUnknown, v1alpha1.ReasonTerminating, "The tenant is being deleted.")
		}
	}
	work := controlloop.Cause{Reason: v1alpha1.ReasonTerminating, Message: message}
	return verdict{phase: v1alpha1.TenantTerminating, ready: metav1.ConditionFalse, reason: work.Reason, message: message, work: work}
}

// unmet returns those of the conditions that are not True, in order. A step that waits for a first node has done all it can: none joins before Ready.
func unmet(cc *controllercontext.Context, conditionTypes ...string) []metav1.Condition {
	var found []metav1.Condition
	for _, conditionType := range conditionTypes {
		if !cc.Holds(conditionType) && cc.Condition(conditionType).Reason != v1alpha1.ReasonNoNodes {
			found = append(found, cc.Condition(conditionType))
		}
	}
	return found
}
