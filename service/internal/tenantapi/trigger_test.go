package tenantapi

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// quietResource is a simulated resource that is empty, and hands over each watch of it.
type quietResource struct {
	dynamic.ResourceInterface
	watches chan *watch.RaceFreeFakeWatcher
}

func (quietResource) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return &unstructured.UnstructuredList{}, nil
}

func (q quietResource) Watch(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
	stream := watch.NewRaceFreeFake()
	context.AfterFunc(ctx, stream.Stop)
	q.watches <- stream
	return stream, nil
}

// changes is a simulated store. It passes on each key, and fails on "outage".
type changes chan string

func (c changes) Follow(ctx context.Context, _ string, changed func(string)) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case key := <-c:
			if key == "outage" {
				return errors.New("simulated outage")
			}
			changed(key)
		}
	}
}

func TestWatchRestsOnlyWhileTheStoreWouldWakeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		current, resource := &session{lifetime: t.Context(), connection: &connection{}}, quietResource{watches: make(chan *watch.RaceFreeFakeWatcher, 1)}
		sessions := &Sessions{open: map[types.NamespacedName]*session{blue: current}}
		go watcher[string]{
			resource: resource, digest: fingerprint, trigger: current.newTrigger("minions/"), publish: func(map[types.NamespacedName]string, error) {},
		}.run(t.Context())

		store := make(changes)
		sessions.Follow(blue, Data{Store: store})
		stream := <-resource.watches
		for _, step := range []struct {
			name     string
			keys     []string
			after    time.Duration
			watching bool
		}{
			{"nobody listens to the store", nil, time.Minute, true},
			{"the store is listened to", []string{""}, 3 * quietTime, false},
			{"another key changes", []string{"configmaps/default/minions"}, time.Second, false},
			{"a Node changes", []string{"minions/a"}, time.Second, true},
			{"all is quiet again", nil, 2 * quietTime, false},
			{"the store fails", []string{"outage"}, time.Minute, true},
			{"it is back", []string{""}, 3 * quietTime, false},
		} {
			for _, key := range step.keys {
				store <- key
			}
			time.Sleep(step.after)
			if len(resource.watches) > 0 {
				stream = <-resource.watches
			}
			if stream.IsStopped() == step.watching {
				t.Errorf("%s: watching is %t", step.name, !step.watching)
			}
		}
		select {
		case <-resource.watches:
		case <-time.After(2 * resyncInterval):
			t.Error("without a word from the store, the watcher never looks again")
		}
	})
}
