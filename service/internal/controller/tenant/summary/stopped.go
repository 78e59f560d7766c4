package summary

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// wakeTimeout is how long a start after a stop may take, with no fault in sight, before the tenant is Degraded.
const wakeTimeout = 5 * time.Minute

// stopped judges a tenant whose pods are to be stopped.
func stopped(cc *controllercontext.Context) verdict {
	v := verdict{phase: v1alpha1.TenantHibernated, ready: metav1.ConditionFalse, reason: v1alpha1.ReasonHibernated,
		message: "The control plane is stopped, and its data and address are kept. See berth wake."}
	stopping := v1alpha1.ReasonHibernating
	if cc.Resting() == v1alpha1.ReasonSleeping {
		v.phase, v.reason, stopping = v1alpha1.TenantSleeping, v1alpha1.ReasonSleeping, v1alpha1.ReasonFallingAsleep
		v.message = cc.Condition(v1alpha1.ConditionSleeping).Message
	}
	switch pods := len(cc.Workload.Pods); {
	case cc.Hold != nil:
		v.phase, v.reason = v1alpha1.TenantRestoring, v1alpha1.ReasonRestoring
		v.message = fmt.Sprintf("TenantRestore %s keeps the control plane stopped while it replaces the data.", cc.Hold.Name)
	case pods > 0:
		v.reason, v.message = stopping, fmt.Sprintf("Waiting for the control plane pods to stop (%d left).", pods)
	default:
		v.work = controlloop.CauseOf(cc.Outcome().First(chain.ClassTransient))
		return v
	}
	v.work = controlloop.Cause{Reason: v.reason, Message: v.message}
	return v
}

// withdrawAvailable ends the claim on the pods in the very write that accepts their stop. A later write may
// lose to a wake, which would then take pods that are about to be deleted for evidence that the tenant is Ready, and their end for a loss.
func withdrawAvailable(cc *controllercontext.Context, stop verdict) {
	cc.Object.Status.ReachedReplicas = 0
	if cc.Holds(v1alpha1.ConditionControlPlaneAvailable) {
		cc.SetCondition(v1alpha1.ConditionControlPlaneAvailable, metav1.ConditionFalse, stop.reason, "The control plane is about to stop.")
	}
}

// waking keeps the phase of a tenant that starts again after a stop, until it serves or something is wrong.
func waking(cc *controllercontext.Context, stall controlloop.Cause) (verdict, bool) {
	status, open := &cc.Object.Status, unmet(cc, tenantstate.Steps...)
	if !key.WasStopped(cc.Object) || len(open) == 0 || !stall.None() || cc.Holds(v1alpha1.ConditionDegraded) {
		return verdict{}, false
	}
	// The steps that a start takes have their own ways to show a fault.
	if slices.ContainsFunc(open, func(c metav1.Condition) bool {
		checked := c.Reason != chain.ReasonPaused
		return checked && (c.Type == v1alpha1.ConditionDataStoreReady || c.Type == v1alpha1.ConditionCertificatesReady) ||
			c.Reason == v1alpha1.ReasonApplyFailed || c.Reason == v1alpha1.ReasonWebhookUnavailable || c.Reason == v1alpha1.ReasonControllersInactive
	}) {
		return verdict{}, false
	}
	work := controlloop.Cause{Reason: v1alpha1.ReasonWaking, Message: "The control plane is starting again."}
	if left := cmp.Or(status.ResumedAt, &metav1.Time{}).Add(wakeTimeout).Sub(cc.Now); cc.AwaitsTurn {
		work = controlloop.Cause{Reason: v1alpha1.ReasonWaitingToStart, Message: cc.Condition(v1alpha1.ConditionControlPlaneAvailable).Message}
	} else if left > 0 {
		cc.RequeueAfter(left)
	} else {
		return verdict{}, false
	}
	return verdict{phase: status.Phase, ready: metav1.ConditionFalse, reason: work.Reason, message: work.Message, work: work}, true
}

// recordWake starts deadlines anew in the first pass after a stop.
func recordWake(cc *controllercontext.Context) {
	if key.WasStopped(cc.Object) && !cc.Stopped() && !cc.AwaitsTurn && cc.Condition(v1alpha1.ConditionReady).Reason != v1alpha1.ReasonWaking {
		cc.Object.Status.ResumedAt = new(metav1.NewTime(cc.Now))
	}
}
