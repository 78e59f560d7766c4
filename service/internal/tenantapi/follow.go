package tenantapi

import (
	"cmp"
	"context"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/store/etcd"
)

// Data is where a tenant's objects are stored.
type Data struct {
	Store  etcd.Changes
	Prefix string
}

// Follow implements [Tenants].
func (s *Sessions) Follow(tenant types.NamespacedName, data Data) {
	current := s.session(tenant)
	if current == nil {
		return
	}
	current.mutex.Lock()
	defer current.mutex.Unlock()
	if current.data == data {
		return
	} else if current.unfollow != nil {
		current.unfollow()
	}
	ctx, stop := context.WithCancel(current.lifetime)
	current.data, current.unfollow = data, stop
	go wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		err := data.Store.Follow(ctx, data.Prefix, func(key string) {
			if key == "" {
				current.listening.Store(true)
			}
			current.stored(key)
		})
		if ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("following a tenant's changes goes on later", "tenant", tenant, "cause", err.Error())
			// Watchers that rest must watch again until then.
			if current.listening.Swap(false) {
				current.stored("")
			}
		}
	}, 2*time.Second, 1, true)
}

// stored wakes whatever depends on a key. An empty one stands for all.
func (s *session) stored(place string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, t := range s.triggers {
		if place == "" || strings.HasPrefix(place, t.folder) {
			t.fire()
		}
	}
	for _, a := range s.appliers {
		if place == "" && len(a.checked) > 0 {
			clear(a.checked)
			a.wake()
		} else if a.checked.Has(place) {
			a.checked.Delete(place)
			a.wake()
		}
	}
}

// storedAt is an object's key below the tenant's prefix. It holds for the kinds of Berth's own sets.
func storedAt(kind resourceType, object *unstructured.Unstructured) string {
	folder := map[string]string{"services": "services/specs", "endpoints": "services/endpoints"}[kind.Resource]
	return path.Join(cmp.Or(folder, kind.Resource), object.GetNamespace(), object.GetName())
}

// check notes that an object is about to be read, and reports whether its key has changed since the last time.
func (a *applier) check(place string) (changed bool) {
	a.session.mutex.Lock()
	defer a.session.mutex.Unlock()
	changed = !a.checked.Has(place)
	a.checked.Insert(place)
	return changed
}
