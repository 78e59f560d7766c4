package testenv

import "k8s.io/apimachinery/pkg/runtime"

// Events is an events.EventRecorder that lists each event's type and reason.
type Events []string

// Eventf implements events.EventRecorder.
func (e *Events) Eventf(_, _ runtime.Object, eventType, reason, _, _ string, _ ...any) {
	*e = append(*e, eventType+" "+reason)
}
