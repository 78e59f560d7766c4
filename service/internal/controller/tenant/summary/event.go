package summary

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/ttl"
)

// Event returns the one event for a change of phase, and false if there is none to record.
func Event(before, after *v1alpha1.TenantCluster) (controlloop.Event, bool) {
	phase := after.Status.Phase
	ready := tenantstate.Condition(after, v1alpha1.ConditionReady)
	if phase == before.Status.Phase || phase == v1alpha1.TenantProvisioning || ready.Reason == "" {
		return controlloop.Event{}, false
	}
	event := controlloop.Event{Type: corev1.EventTypeNormal, Reason: ready.Reason, Action: string(phase), Message: ready.Message}
	switch phase {
	case v1alpha1.TenantUpdating:
		event.Reason, event.Message = v1alpha1.ReasonUpdating, "Moving to "+after.Status.History[0].Version+"."
	case v1alpha1.TenantHibernated:
		event.Reason, event.Message = v1alpha1.ReasonHibernated, "The control plane is stopped on request."
	case v1alpha1.TenantSleeping:
		event.Reason, event.Message = v1alpha1.ReasonSleeping, tenantstate.Condition(after, v1alpha1.ConditionSleeping).Message
	case v1alpha1.TenantPaused:
		event.Reason, event.Message = v1alpha1.ConditionPaused, "The tenant is paused, so Berth neither changes nor checks it."
	case v1alpha1.TenantPending, v1alpha1.TenantFailed:
		event.Type = corev1.EventTypeWarning
	case v1alpha1.TenantDegraded:
		event.Type = corev1.EventTypeWarning
		if event.Reason = trouble(after).Reason; event.Reason == "" {
			event.Reason = tenantstate.Condition(after, v1alpha1.ConditionStalled).Reason
		}
	default:
	}
	return event, true
}

// notable are the reasons that are worth an event though the phase stays, with the event's type.
var notable = map[string]map[string]string{
	v1alpha1.ConditionWithinQuota:  {v1alpha1.ReasonQuotaNearlyUsed: corev1.EventTypeWarning},
	v1alpha1.ConditionWithinShare:  {v1alpha1.ReasonThrottled: corev1.EventTypeWarning},
	v1alpha1.ConditionMoving:       {v1alpha1.ReasonMoveFailed: corev1.EventTypeWarning, v1alpha1.ReasonMoved: corev1.EventTypeNormal},
	v1alpha1.ConditionWithinPolicy: {v1alpha1.ReasonPolicyViolated: corev1.EventTypeWarning},
	v1alpha1.ConditionExpiring:     ttl.Events,
	v1alpha1.ConditionRotating:     {v1alpha1.ReasonWaitingForNodes: corev1.EventTypeNormal, v1alpha1.ReasonRotated: corev1.EventTypeNormal},
}

// Events returns the events for a change of status.
func Events(before, after *v1alpha1.TenantCluster) (events []controlloop.Event) {
	phase, changed := Event(before, after)
	if changed {
		events = append(events, phase)
	}
	others := controlloop.ReasonEvents(before, after, notable)
	return append(events, slices.DeleteFunc(others, func(e controlloop.Event) bool { return e.Reason == phase.Reason })...)
}
