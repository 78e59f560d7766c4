package fleetpage

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"berth.dev/berth/pkg/cli/internal/fleetpage/access"
)

const (
	// reviewTimeout and a heartbeat together are less than the silence of assets/stream.js.
	reviewTimeout = 4 * time.Second
	// A stream is an open page.
	maxStreams, maxStreamsOfOne = 256, 16
)

// Shared serves each viewer the part of a board that the viewer's own bearer token may list.
// It sets no cookie, so no other site can make a browser ask in a viewer's name.
type Shared struct {
	board    *Board
	reviewer *access.Reviewer
	report   func(error)

	mutex   sync.Mutex
	streams map[string]int
	total   int
}

// NewShared returns a page that cluster decides on. A review's error goes to report, and not to the viewer.
func NewShared(board *Board, cluster access.Cluster, report func(error)) *Shared {
	return &Shared{board: board, reviewer: access.NewReviewer(cluster), report: report, streams: map[string]int{}}
}

func (s *Shared) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w)
	route(w, r, strings.TrimPrefix(r.URL.Path, "/"), func() { s.events(w, r) })
}

func (s *Shared) events(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		refuse(w, &refusal{Status: http.StatusUnauthorized}, true)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), reviewTimeout)
	defer cancel()
	viewer, err := s.reviewer.Identify(ctx, token)
	if err != nil {
		refuse(w, s.refusalFor(err), true)
		return
	}
	if !s.enter(viewer.Username) {
		refuse(w, &refusal{http.StatusTooManyRequests, "Too many pages are open. Close one of yours, or wait."}, true)
		return
	}
	defer s.leave(viewer.Username)

	shown := scope{Viewer: viewer.Username, Selector: s.board.scope.Selector}
	s.board.stream(r.Context(), w, shown, func(ctx context.Context, all snapshot) (snapshot, *refusal) {
		ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
		defer cancel()
		part, err := visibleTo(ctx, s.reviewer, token, all)
		if err != nil {
			return snapshot{}, s.refusalFor(err)
		}
		return part, nil
	})
}

func (s *Shared) refusalFor(err error) *refusal {
	switch {
	case errors.Is(err, access.ErrRejected):
		return &refusal{http.StatusUnauthorized, "The management cluster does not accept the token. It may have expired."}
	case errors.Is(err, access.ErrBusy):
		return &refusal{http.StatusTooManyRequests, "Too many tokens are being tried."}
	case !errors.Is(err, context.Canceled):
		s.report(err)
	}
	return &refusal{http.StatusServiceUnavailable, "The management cluster does not say what you may see."}
}

func (s *Shared) enter(user string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.total >= maxStreams || s.streams[user] >= maxStreamsOfOne {
		return false
	}
	s.total++
	s.streams[user]++
	return true
}

func (s *Shared) leave(user string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.total--
	if s.streams[user]--; s.streams[user] == 0 {
		delete(s.streams, user)
	}
}
