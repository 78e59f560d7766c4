package summary

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// starting judges a tenant that has never been Ready.
func starting(cc *controllercontext.Context, stall controlloop.Cause, failedAfter time.Duration) verdict {
	status := &cc.Object.Status
	if stall.Reason == v1alpha1.ReasonValidationFailed {
		status.FailingSince = nil
		return verdict{phase: v1alpha1.TenantPending, ready: metav1.ConditionFalse, reason: stall.Reason, message: stall.Message}
	}

	open := unmet(cc, tenantstate.Steps...)
	fault, wait := obstacles(open)
	fault = cmp.Or(stall.Message, fault, controlloop.CauseOf(cc.Outcome().First(chain.ClassTransient)).Message)
	if fault != "" && status.FailingSince == nil {
		status.FailingSince = new(metav1.NewTime(cc.Now))
	} else if fault == "" && !cc.Outcome().StatusWritten {
		status.FailingSince = nil
	}

	progress := fmt.Sprintf("%d of %d completed", len(tenantstate.Steps)-len(open), len(tenantstate.Steps))
	message := progress + ": " + cmp.Or(wait, "Starting.")
	if fault != "" {
		message = fault + " " + progress + "."
	}
	v := verdict{phase: v1alpha1.TenantProvisioning, ready: metav1.ConditionFalse, reason: v1alpha1.ReasonProvisioning, message: message,
		work: controlloop.Cause{Reason: v1alpha1.ReasonProvisioning, Message: message}}
	if status.FailingSince == nil {
		return v
	}
	if left := status.FailingSince.Add(failedAfter).Sub(cc.Now); left > 0 && stall.None() {
		cc.RequeueAfter(left)
	} else {
		v.phase, v.reason = v1alpha1.TenantFailed, v1alpha1.ReasonProvisioningFailed
	}
	return v
}

// obstacles returns the first fault among the open steps, and the most telling wait that is no fault.
func obstacles(open []metav1.Condition) (fault, wait string) {
	var address string
	for _, step := range open {
		switch step.Reason {
		case "", v1alpha1.ReasonProvisioning, v1alpha1.ReasonWaitingToStart, v1alpha1.ReasonElectingLeader, chain.ReasonPaused:
			wait = cmp.Or(wait, step.Message)
		case v1alpha1.ReasonNoExternalEndpoint:
			address = step.Message
		case v1alpha1.ReasonValidationFailed: // From a spec that has since been fixed.
		default:
			fault = cmp.Or(fault, step.Message)
		}
	}
	return fault, cmp.Or(address, wait)
}
