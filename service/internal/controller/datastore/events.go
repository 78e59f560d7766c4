package datastore

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// transitions returns the events for changes in why the store is or is not Ready, in its room, and in its members.
func transitions(before, after *v1alpha1.DataStore) (events []controlloop.Event) {
	changed := func(conditionType string) (metav1.Condition, bool) {
		was, is := tenantstate.Condition(before, conditionType), tenantstate.Condition(after, conditionType)
		return is, is.Reason != "" && is.Reason != was.Reason
	}
	add := func(action string, condition metav1.Condition, normal bool) {
		event := controlloop.Event{Type: corev1.EventTypeWarning, Reason: condition.Reason, Action: action, Message: condition.Message}
		if normal {
			event.Type = corev1.EventTypeNormal
		}
		events = append(events, event)
	}
	if is, ok := changed(v1alpha1.ConditionSpaceAvailable); ok && is.Reason == v1alpha1.ReasonSpaceLow {
		add("Measure", is, false)
	}
	if is, ok := changed(v1alpha1.ConditionReady); ok && is.Reason != v1alpha1.ReasonProvisioning && is.Reason != chain.ReasonPaused {
		add("Check", is, is.Status == metav1.ConditionTrue || is.Reason == v1alpha1.ReasonTerminating)
	}
	if is, ok := changed(v1alpha1.ConditionReconciling); ok && (is.Reason == v1alpha1.ReasonGrowing || is.Reason == v1alpha1.ReasonReplacingMember) {
		add("ChangeMembers", is, is.Reason == v1alpha1.ReasonGrowing)
	}
	return events
}
