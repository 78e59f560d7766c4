// Package fleetpage follows a fleet, and serves it to a browser as a live page.
// assets/types.js describes what the page receives.
package fleetpage

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"
)

// The states of a section.
const (
	stateLive = "live"
	// stateLost keeps the objects as last seen.
	stateLost = "lost"
	// stateUnavailable has no objects: the user may not list the kind, or the cluster lacks it.
	stateUnavailable = "unavailable"
)

// scope says which tenants a page shows.
type scope struct {
	Server    string `json:"server,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Selector  string `json:"selector,omitempty"`
	// Flags make a command reach this cluster.
	Flags string `json:"flags,omitempty"`
	// Viewer is set on a shared page.
	Viewer string `json:"viewer,omitempty"`
}

// section holds the views of one kind, by namespace/name or name. Its map is never changed, so a reader may keep it.
type section struct {
	state, message string
	// since is when it stopped being live.
	since time.Time
	views map[string]json.RawMessage
}

// loss says why a page is out of date, and when it last was not.
type loss struct {
	Message string    `json:"message"`
	Since   time.Time `json:"since"`
}

// snapshot is a board at one time. It is never changed.
type snapshot struct {
	sections map[string]section
	// silence is set while the API server does not answer.
	silence loss
}

// lost returns the earliest loss, or none. The page is of use without the other kinds, but not without tenants.
func (s snapshot) lost() loss {
	first := s.silence
	for _, k := range kinds {
		is := s.sections[k.section]
		broken := is.state == stateLost || is.state == stateUnavailable && k.section == tenantsSection
		if broken && (first.Message == "" || is.since.Before(first.Since)) {
			first = loss{is.message, is.since}
		}
	}
	return first
}

// Board is the latest that is known of a fleet. It queues nothing, so a slow reader holds up no one.
type Board struct {
	scope scope

	mutex   sync.Mutex
	latest  snapshot
	changed chan struct{}
}

func newBoard(s scope) *Board { return &Board{scope: s, changed: make(chan struct{})} }

func (b *Board) set(name string, s section) {
	b.update(func(next *snapshot) { next.sections[name] = s })
}

func (b *Board) update(change func(next *snapshot)) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	next := snapshot{sections: map[string]section{}, silence: b.latest.silence}
	maps.Copy(next.sections, b.latest.sections)
	change(&next)
	close(b.changed)
	b.latest, b.changed = next, make(chan struct{})
}

// read also returns a channel that closes when the snapshot is out of date.
func (b *Board) read() (snapshot, <-chan struct{}) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.latest, b.changed
}

// Gaps says why each kind that is not being followed is not.
func (b *Board) Gaps() (gaps []string) {
	latest, _ := b.read()
	for _, name := range slices.Sorted(maps.Keys(latest.sections)) {
		if s := latest.sections[name]; s.state != stateLive {
			gaps = append(gaps, s.message)
		}
	}
	return gaps
}
