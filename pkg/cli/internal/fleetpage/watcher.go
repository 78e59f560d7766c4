package fleetpage

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/pkg/cli/internal/kube"
)

// reviewInterval is how often views are made anew, as time alone can raise a concern, and how often a refusal is tried again.
const reviewInterval = 30 * time.Second

// watcher keeps one section.
type watcher struct {
	board   *Board
	cluster *kube.Cluster
	kind    kind
	query   kube.Query
	// first gets the outcome of the first list. Later outcomes may be dropped.
	first chan error

	renders map[string]render
	section section
}

func (w *watcher) run(ctx context.Context) {
	defer func() { w.report(ctx.Err()) }()
	review := time.NewTicker(reviewInterval)
	defer review.Stop()
	updates, fresh := w.cluster.Follow(ctx, w.query), true
	for {
		select {
		case <-ctx.Done():
			return
		case update, open := <-updates:
			if !open {
				updates = nil
				continue
			}
			if update.Err != nil {
				w.fail(update)
			} else {
				w.apply(update.Changes, fresh)
				fresh = false
			}
			w.board.set(w.kind.section, w.section)
			w.report(update.Err)
		case now := <-review.C:
			if updates == nil {
				// Rights can be granted, and credentials renewed, while the page is open.
				updates, fresh = w.cluster.Follow(ctx, w.query), true
			}
			w.section.views = map[string]json.RawMessage{}
			for key, view := range w.renders {
				w.section.views[key] = view(now)
			}
			w.board.set(w.kind.section, w.section)
		}
	}
}

func (w *watcher) report(outcome error) {
	select {
	case w.first <- outcome:
	default:
	}
}

// apply takes changes or, if fresh, all objects.
func (w *watcher) apply(changes []kube.Change, fresh bool) {
	views := map[string]json.RawMessage{}
	if fresh {
		w.renders = map[string]render{}
	} else {
		maps.Copy(views, w.section.views)
	}
	for _, change := range changes {
		key := path.Join(change.Object.GetNamespace(), change.Object.GetName())
		if change.Gone {
			delete(w.renders, key)
			delete(views, key)
		} else {
			w.renders[key] = w.kind.read(change.Object)
			views[key] = w.renders[key](time.Now())
		}
	}
	w.section = section{state: stateLive, views: views}
}

func (w *watcher) fail(update kube.Update) {
	// A kind that was unavailable all along says nothing about when contact was lost.
	if w.section.since.IsZero() || w.section.state == stateUnavailable && !update.Final {
		w.section.since = time.Now()
	}
	switch {
	case update.Final && apierrors.IsForbidden(update.Err):
		w.drop(w.kind.forbidden())
	case update.Final && kube.NotServed(update.Err):
		w.drop(fmt.Sprintf("This cluster has no %s: its Berth is older than this program, or was removed.", w.kind.plural()))
	default:
		w.section.state, w.section.message = stateLost, fmt.Sprintf("Cannot follow %s: %v.", w.kind.plural(), w.cluster.Explain(update.Err))
	}
}

func (w *watcher) drop(why string) {
	w.renders, w.section = nil, section{state: stateUnavailable, message: why, since: w.section.since}
}
