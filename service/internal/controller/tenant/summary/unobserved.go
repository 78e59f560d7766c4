package summary

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// Paused takes back what the status of a paused tenant claims, since nothing observes it. An open rotation or move stays open.
func Paused(tenant *v1alpha1.TenantCluster) {
	chain.MarkUnobserved(tenant, v1alpha1.ConditionRotating, v1alpha1.ConditionMoving)
	status := &tenant.Status
	status.Nodes = nil
	if paused := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionPaused); paused != nil && !tenantstate.Annotated(tenant) {
		paused.Reason = v1alpha1.ReasonOwnerPaused
	}
	if slices.Contains([]v1alpha1.TenantPhase{v1alpha1.TenantReady, v1alpha1.TenantUpdating, v1alpha1.TenantDegraded}, status.Phase) {
		status.Phase = v1alpha1.TenantPaused
	}
}

// resuming keeps the phase Paused for the moments until the tenant has been observed again, or something is wrong.
func resuming(cc *controllercontext.Context, stall controlloop.Cause) (verdict, bool) {
	open := unmet(cc, tenantstate.Steps...)
	if cc.Object.Status.Phase != v1alpha1.TenantPaused || len(open) == 0 || !stall.None() || cc.Holds(v1alpha1.ConditionDegraded) ||
		slices.ContainsFunc(open, func(c metav1.Condition) bool {
			return c.Status == metav1.ConditionFalse && c.Reason != v1alpha1.ReasonElectingLeader
		}) {
		return verdict{}, false
	}
	work := controlloop.Cause{Reason: v1alpha1.ReasonResuming, Message: "The pause has ended, and the tenant has yet to be checked."}
	return verdict{phase: v1alpha1.TenantPaused, ready: metav1.ConditionUnknown, reason: work.Reason, message: work.Message, work: work}, true
}

// forgetUnobserved is for a tenant that has run, and has no valid spec to run by. Its passes end before they look at it.
func forgetUnobserved(cc *controllercontext.Context, stall controlloop.Cause) {
	if cc.Spec != nil || stall.Reason != v1alpha1.ReasonValidationFailed || !cc.History().Started() {
		return
	}
	for _, c := range cc.Object.Status.Conditions {
		apart := slices.Contains([]string{v1alpha1.ConditionReady, v1alpha1.ConditionStalled, v1alpha1.ConditionRotating}, c.Type)
		if !apart && (c.Status == metav1.ConditionTrue || slices.Contains(tenantstate.Steps, c.Type)) {
			cc.SetCondition(c.Type, metav1.ConditionUnknown, stall.Reason, stall.Message+" The tenant is not checked until then.")
		}
	}
}
