package controlloop

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// maxNoteBytes is the API server's limit. It refuses a longer event whole.
const maxNoteBytes = 1024

// Event is a transition to tell users of.
type Event struct {
	Type, Reason, Action, Message string
}

// Record sends the event.
func (e Event) Record(recorder events.EventRecorder, object runtime.Object) {
	note := excerpt.Of(e.Message, maxNoteBytes)
	recorder.Eventf(object, nil, e.Type, e.Reason, e.Action, "%s", note)
}

// Record returns a chain's StatusWritten, which sends the events that a change of status calls for.
func Record[T chain.Object](recorder events.EventRecorder, transitions func(before, after T) []Event) func(before, after T) {
	return func(before, after T) {
		for _, e := range transitions(before, after) {
			e.Record(recorder, after)
		}
	}
}

// ReadyEvents gives the event for a change of the reason of Ready. It is a Warning if the object has stalled.
func ReadyEvents[T chain.Object](action string) func(before, after T) []Event {
	return func(before, after T) []Event {
		was, is := tenantstate.Condition(before, v1alpha1.ConditionReady), tenantstate.Condition(after, v1alpha1.ConditionReady)
		if is.Reason == "" || was.Reason == is.Reason {
			return nil
		}
		return []Event{ReadyEvent(after, action, meta.IsStatusConditionTrue(after.GetConditions(), v1alpha1.ConditionStalled))}
	}
}

// ReadyEvent tells of an object's condition Ready.
func ReadyEvent(object chain.Object, action string, warning bool) Event {
	ready := tenantstate.Condition(object, v1alpha1.ConditionReady)
	event := Event{Type: corev1.EventTypeNormal, Reason: ready.Reason, Action: action, Message: ready.Message}
	if warning {
		event.Type = corev1.EventTypeWarning
	}
	return event
}

// ReasonEvents gives an event for each condition that has got one of some reasons. notable maps a condition's type and reason to the event's type.
func ReasonEvents(before, after chain.Object, notable map[string]map[string]string) (events []Event) {
	for _, is := range after.GetConditions() {
		if eventType := notable[is.Type][is.Reason]; eventType != "" && tenantstate.Condition(before, is.Type).Reason != is.Reason {
			events = append(events, Event{Type: eventType, Reason: is.Reason, Action: is.Type, Message: is.Message})
		}
	}
	return events
}
