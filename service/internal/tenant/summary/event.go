package summary

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controlloop"
)

// Event returns the one event for a change of phase, and false if there is none to record.
func Event(before, after *v1alpha1.TenantCluster) (controlloop.Event, bool) {
	phase := after.Status.Phase
	ready := meta.FindStatusCondition(after.Status.Conditions, v1alpha1.ConditionReady)
	if phase == before.Status.Phase || phase == v1alpha1.TenantProvisioning || ready == nil {
		return controlloop.Event{}, false
	}
	event := controlloop.Event{Type: corev1.EventTypeNormal, Reason: ready.Reason, Action: string(phase), Message: ready.Message}
	switch phase {
	case v1alpha1.TenantUpdating:
		event.Reason, event.Message = v1alpha1.ReasonUpdating, "Moving to "+after.Status.History[0].Version+"."
	case v1alpha1.TenantPending, v1alpha1.TenantFailed:
		event.Type = corev1.EventTypeWarning
	case v1alpha1.TenantDegraded:
		event.Type = corev1.EventTypeWarning
		if event.Reason = trouble(after).Reason; event.Reason == "" {
			event.Reason = meta.FindStatusCondition(after.Status.Conditions, v1alpha1.ConditionStalled).Reason
		}
	default:
	}
	return event, true
}
