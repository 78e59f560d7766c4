package fleetpage

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const (
	// heartbeat lets the page tell a quiet fleet from a dead connection. assets/stream.js counts on it.
	heartbeat = 2 * time.Second
	// batching is the least time between two frames, so that a busy fleet does not keep the page drawing.
	batching = 250 * time.Millisecond
)

// frame is one server-sent event. The first of a stream has the scope and every object, and the others what changed.
type frame struct {
	Scope    *scope           `json:"scope,omitempty"`
	Sections map[string]delta `json:"sections,omitempty"`
	Lost     loss             `json:"lost,omitzero"`
	// Refusal comes in place of all objects, and ends the stream.
	Refusal *refusal `json:"refusal,omitempty"`
}

// refusal says why a viewer gets nothing.
type refusal struct {
	Status  int    `json:"status"`
	Message string `json:"message"`
}

// filter returns the part of a snapshot that a viewer may see now.
type filter func(context.Context, snapshot) (snapshot, *refusal)

func unfiltered(_ context.Context, all snapshot) (snapshot, *refusal) { return all, nil }

func (b *Board) stream(ctx context.Context, w http.ResponseWriter, shown scope, visible filter) {
	var sent snapshot
	var due time.Time
	for first := &shown; ctx.Err() == nil; first = nil {
		all, changed := b.read()
		next, refused := visible(ctx, all)
		if refused != nil {
			refuse(w, refused, first != nil)
			return
		}
		// A change that the viewer may not see sends no frame, which would give its time away.
		f := frame{Scope: first, Sections: deltas(sent.sections, next.sections), Lost: next.lost()}
		if len(f.Sections) > 0 || f.Lost != sent.lost() || !time.Now().Before(due) {
			if send(w, http.StatusOK, f, first != nil) != nil {
				return
			}
			sent, due = next, time.Now().Add(heartbeat)
		}
		time.Sleep(batching)
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(time.Until(due)):
		}
	}
}

func refuse(w http.ResponseWriter, why *refusal, first bool) {
	if why.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = send(w, why.Status, frame{Refusal: why}, first) // It fails only if the client has gone.
}

// send writes the status only before the first frame.
func send(w http.ResponseWriter, status int, f frame, first bool) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // If that fails, the server's own deadline ends the stream.
	if first {
		// Proxies pass this type on without buffering it, and nginx needs the second header for that.
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("X-Accel-Buffering", "no")
		w.WriteHeader(status)
	}
	text, err := json.Marshal(f)
	if err == nil {
		_, err = fmt.Fprintf(w, "data: %s\n\n", text)
	}
	if err != nil {
		return err
	}
	return control.Flush()
}

// delta is how a section has changed.
type delta struct {
	State   string                     `json:"state"`
	Message string                     `json:"message,omitempty"`
	Put     map[string]json.RawMessage `json:"put,omitempty"`
	Gone    []string                   `json:"gone,omitempty"`
}

// deltas leaves out the sections that are the same.
func deltas(before, after map[string]section) map[string]delta {
	all := map[string]delta{}
	for name, is := range after {
		was, d := before[name], delta{State: is.state, Message: is.message, Put: map[string]json.RawMessage{}}
		for key, view := range is.views {
			if !bytes.Equal(was.views[key], view) {
				d.Put[key] = view
			}
		}
		for key := range was.views {
			if is.views[key] == nil {
				d.Gone = append(d.Gone, key)
			}
		}
		if len(d.Put)+len(d.Gone) > 0 || was.state != is.state || was.message != is.message {
			all[name] = d
		}
	}
	return all
}
