package tenantapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	pageSize = 100
	// smallPage is for objects of which each may take a megabyte as text, and ten times that once it is decoded.
	smallPage = 4
	// maxWatched is the most objects of one resource that are kept: as many Nodes as Kubernetes supports.
	maxWatched = 5000
	// watchLifetime ends a watch that the server has silently dropped.
	watchLifetime = 30 * time.Minute
)

var (
	errTooMany = fmt.Errorf("there are more than %d", maxWatched)
	errQuiet   = errors.New("nothing happens")
)

// watcher keeps a small digest of each object of a resource, and never the objects.
// An informer would hold a whole list in memory, at a size of the tenant's choosing.
type watcher[T comparable] struct {
	resource dynamic.ResourceInterface
	selector string
	// fields is a field selector.
	fields string
	// page is how many objects are asked for at once, if not pageSize.
	page   int64
	digest func(*unstructured.Unstructured) T
	// publish gets a copy of all digests after each change, or the reason why they are not known.
	publish func(map[types.NamespacedName]T, error)
	// trigger, if set, lets the watcher close its watch while nothing happens.
	trigger *trigger
}

func (w watcher[T]) run(ctx context.Context) {
	for failures := 0; ; {
		items, version, err := w.list(ctx)
		if ctx.Err() != nil {
			return
		}
		// One lost request, as when a pod is replaced, is not news.
		if failures++; err == nil {
			failures = 0
			w.publish(maps.Clone(items), nil)
		} else if failures > 1 {
			w.publish(nil, err)
		}
		for err == nil {
			if version, err = w.watch(ctx, items, version); errors.Is(err, errQuiet) {
				err = w.trigger.await(ctx)
			} else {
				sleep(ctx, firstRetry)
			}
			if ctx.Err() != nil {
				return
			}
		}
		if !sleep(ctx, min(time.Second<<min(failures, 5), 30*time.Second)) {
			return
		}
	}
}

func (w watcher[T]) list(ctx context.Context) (items map[types.NamespacedName]T, version string, err error) {
	items = map[types.NamespacedName]T{}
	version, err = eachObject(ctx, w.resource, metav1.ListOptions{LabelSelector: w.selector, FieldSelector: w.fields, Limit: w.page},
		func(object *unstructured.Unstructured) {
			items[client.ObjectKeyFromObject(object)] = w.digest(object)
		})
	return items, version, err
}

// eachObject reads a list page by page, and returns its version.
func eachObject(ctx context.Context, resource dynamic.ResourceInterface, options metav1.ListOptions, visit func(*unstructured.Unstructured)) (string, error) {
	options.Limit = cmp.Or(options.Limit, pageSize)
	count := 0
	for range maxWatched / options.Limit {
		pageCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		page, err := resource.List(pageCtx, options)
		cancel()
		if err != nil {
			return "", err
		}
		if count += len(page.Items); count > maxWatched {
			break
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
	return "", errTooMany
}

// watch updates items until the stream ends, and returns where to go on from.
func (w watcher[T]) watch(ctx context.Context, items map[types.NamespacedName]T, version string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, watchLifetime)
	defer cancel()
	stream, err := w.resource.Watch(ctx, metav1.ListOptions{LabelSelector: w.selector, FieldSelector: w.fields, ResourceVersion: version,
		AllowWatchBookmarks: true})
	if err != nil {
		return "", err
	}
	defer stream.Stop()

	for {
		event, open, quiet := w.trigger.next(stream.ResultChan())
		if quiet {
			return version, errQuiet
		} else if !open {
			return version, nil
		}
		object, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return "", apierrors.FromObject(event.Object)
		}
		version = object.GetResourceVersion()
		name := client.ObjectKeyFromObject(object)
		switch event.Type {
		case watch.Bookmark:
			continue
		case watch.Deleted:
			delete(items, name)
		default:
			digest := w.digest(object)
			if before, had := items[name]; had && before == digest {
				continue
			}
			items[name] = digest
		}
		if len(items) > maxWatched {
			return "", errTooMany
		}
		w.publish(maps.Clone(items), nil)
	}
}
