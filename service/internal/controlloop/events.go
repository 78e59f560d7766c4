package controlloop

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
)

// maxNoteBytes is the API server's limit. It refuses a longer event whole.
const maxNoteBytes = 1024

// Event is a transition to tell users of.
type Event struct {
	Type, Reason, Action, Message string
}

// Record sends the event.
func (e Event) Record(recorder events.EventRecorder, object runtime.Object) {
	note := strings.ToValidUTF8(e.Message[:min(len(e.Message), maxNoteBytes)], "")
	recorder.Eventf(object, nil, e.Type, e.Reason, e.Action, "%s", note)
}
