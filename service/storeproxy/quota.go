package storeproxy

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	// uncountedPart is the part of a quota, one in so many, that a replica may have written and not yet counted.
	uncountedPart = 64
	// wholeWindow is that part in the semaphore's units, which stay the same when the quota changes.
	wholeWindow = 1 << 30
)

// quota keeps one tenant's writes through this replica within its quota. Far from it, many go at once. Near it, one goes at a time.
type quota struct {
	window *semaphore.Weighted
	// overdraft belongs to whoever has the whole window.
	overdraft overdraft
}

func newQuota() *quota { return &quota{window: semaphore.NewWeighted(wholeWindow)} }

func nothing() {}

// takePlainly admits a put that fits whatever it replaces. If fits is false, takeExactly decides.
func (q *quota) takePlainly(ctx context.Context, t *tenant, w write) (release func(), fits bool, err error) {
	if w.expected != 0 && isSmallLease(t.Prefix, w.key, w.value) {
		return nothing, true, nil
	}
	size, window := countedSize(t.Prefix, w.key, w.value), t.Quota/uncountedPart+1
	hasRoom := func() bool {
		used, counted := t.meter.used()
		return counted && used+window+size <= t.Quota
	}
	if !hasRoom() {
		return nothing, false, nil
	}
	weight := min(size*wholeWindow/window+1, wholeWindow)
	if err := q.window.Acquire(ctx, weight); err != nil {
		return nil, false, err
	} else if !hasRoom() {
		q.window.Release(weight)
		return nothing, false, nil
	}
	return func() { q.window.Release(weight) }, true, nil
}

// takeExactly admits or refuses a put by how much larger it is than old, which is nil for a new key.
func (q *quota) takeExactly(ctx context.Context, t *tenant, w write, old *mvccpb.KeyValue) (release func(), err error) {
	growth, kind := classify(t.Prefix, w, old.GetValue())
	if kind == exempt {
		return nothing, nil
	}
	if err := q.window.Acquire(ctx, wholeWindow); err != nil {
		return nil, err
	}
	release = func() { q.window.Release(wholeWindow) }
	used, err := t.meter.settled(ctx)
	switch {
	case err != nil:
	case t.lifetime.Err() != nil:
		err = errStale
	case q.overdraft.admit(used, t.Quota, growth, kind):
		return release, nil
	default:
		t.share.incidents.refuse(growth)
		err = status.Errorf(codes.ResourceExhausted,
			"this cluster's storage quota of %s is used up: it stores %s, and this write needs %s more; delete objects, or have spec.dataStore.quota raised",
			resource.NewQuantity(t.Quota, resource.BinarySI), readable(used), readable(growth))
	}
	release()
	return nil, err
}

func readable(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%dKi", (bytes+1023)/1024)
	}
	return fmt.Sprintf("%.1fMi", float64(bytes)/(1<<20))
}
