package kube

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
	// An API server that has just restarted refuses requests until it has loaded its roles and
	// CRDs, so a refusal ends a watch that once worked only when it is repeated this often.
	refusalLimit = 8
)

// Change is an object as it now is or, if Gone, as it was last seen.
type Change struct {
	Object *unstructured.Unstructured
	Gone   bool
}

// Update is either a batch of changes or an error.
type Update struct {
	Changes []Change
	// Err says why the objects cannot be followed now. Follow tries again, unless Final is set.
	Err   error
	Final bool
}

// Follow reports the objects that the query selects. The first batch holds all of them, and may be
// empty; later ones hold what changed. After a dropped connection it lists again, and reports only
// the difference. The channel closes when ctx ends, which the caller must see to, or after a
// final error.
func (c *Cluster) Follow(ctx context.Context, query Query) <-chan Update {
	w := &watcher{cluster: c, query: query, updates: make(chan Update), delay: firstRetry}
	go w.run(ctx)
	return w.updates
}

// FollowFrom is Follow for one object that the caller has just read or written. That is the first batch, which saves a list.
func (c *Cluster) FollowFrom(ctx context.Context, object *unstructured.Unstructured) <-chan Update {
	query := Query{Kind: object.GroupVersionKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	w := &watcher{cluster: c, query: query, updates: make(chan Update), delay: firstRetry, given: query.list()}
	w.given.Items = append(w.given.Items, *object.DeepCopy())
	w.given.SetResourceVersion(object.GetResourceVersion())
	go w.run(ctx)
	return w.updates
}

type watcher struct {
	cluster *Cluster
	query   Query
	updates chan Update
	// given stands in for the first list.
	given *unstructured.UnstructuredList

	known    map[types.UID]*unstructured.Unstructured
	watched  bool
	refusals int
	delay    time.Duration
}

func (w *watcher) run(ctx context.Context) {
	defer close(w.updates)
	for {
		if err := w.listAndWatch(ctx); err != nil && ctx.Err() == nil {
			final := false
			if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) {
				w.refusals++
				final = !w.watched || w.refusals >= refusalLimit
			}
			w.send(ctx, Update{Err: err, Final: final})
			if final {
				return
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(w.delay):
			w.delay = min(2*w.delay, lastRetry)
		}
	}
}

// listAndWatch returns nil when the watch ends, however it ends: the next list shows whether
// anything is wrong.
func (w *watcher) listAndWatch(ctx context.Context) error {
	list, err := w.list(ctx)
	if err != nil {
		return err
	}
	w.send(ctx, Update{Changes: w.replace(list.Items)})

	watcher, err := w.cluster.watcher.Watch(ctx, w.query.list(), w.query.options(list.GetResourceVersion()))
	if err != nil {
		return err
	}
	defer watcher.Stop()
	w.watched, w.refusals = true, 0
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			break
		}
		w.delay = firstRetry
		gone := event.Type == watch.Deleted
		if gone {
			delete(w.known, object.GetUID())
		} else {
			w.known[object.GetUID()] = object
		}
		w.send(ctx, Update{Changes: []Change{{Object: object.DeepCopy(), Gone: gone}}})
	}
	return nil
}

func (w *watcher) list(ctx context.Context) (*unstructured.UnstructuredList, error) {
	if given := w.given; given != nil {
		w.given = nil
		return given, nil
	}
	return w.cluster.Find(ctx, w.query)
}

// replace makes items the known objects, and returns how they differ from those known before.
func (w *watcher) replace(items []unstructured.Unstructured) []Change {
	var gone, changed []Change
	before := w.known
	w.known = make(map[types.UID]*unstructured.Unstructured, len(items))
	for i := range items {
		object := &items[i]
		w.known[object.GetUID()] = object
		if old := before[object.GetUID()]; old == nil || old.GetResourceVersion() != object.GetResourceVersion() {
			changed = append(changed, Change{Object: object.DeepCopy()})
		}
	}
	for uid, object := range before {
		if w.known[uid] == nil {
			gone = append(gone, Change{Object: object, Gone: true})
		}
	}
	return append(gone, changed...)
}

func (w *watcher) send(ctx context.Context, update Update) {
	select {
	case w.updates <- update:
	case <-ctx.Done():
	}
}
