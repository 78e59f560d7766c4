//go:build apiserver

package storeproxy

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

// fill has four writers create objects until each is refused, and returns the revision of every key.
func fill(t *testing.T, c *client, size int) map[string]int64 {
	var writers sync.WaitGroup
	var mutex sync.Mutex
	revisions, refusals := map[string]int64{}, make([]error, 4)
	for writer := range refusals {
		writers.Go(func() {
			for i := 0; refusals[writer] == nil; i++ {
				key := fmt.Sprintf("configmaps/%d-%d-%d", size, writer, i)
				var revision int64
				if revision, refusals[writer] = c.put(t.Context(), key, make([]byte, size), 0); refusals[writer] == nil {
					mutex.Lock()
					revisions[key] = revision
					mutex.Unlock()
				}
			}
		})
	}
	writers.Wait()
	for _, err := range refusals {
		expectRefusal(t, err, codes.ResourceExhausted, "quota of", "it stores")
	}
	return revisions
}

func TestAPIQuotaStopsFourWriters(t *testing.T) { onEachBackend(t, quotaStopsFourWriters) }

func quotaStopsFourWriters(t *testing.T, start func(testing.TB) *testStore) {
	const quota = 16 << 20
	for _, size := range []int{20_000, 900_000} {
		store := start(t)
		blue := store.add(t, "blue", quota)
		written := fill(t, blue, size)
		stored := store.storedBytes(t, "blue")
		t.Logf("objects of %d bytes stop at %.1f%% of the quota", size, 100*float64(stored)/quota)
		if stored < quota*9/10 || stored > quota*11/10 {
			t.Errorf("the tenant stores %d bytes", stored)
		}
		for key, revision := range written {
			blue.mustDelete(t, key, revision)
		}
		blue.mustPut(t, "configmaps/again", make([]byte, size), 0)
	}
}

func TestAPIFullTenantStaysAlive(t *testing.T) { onEachBackend(t, fullTenantStaysAlive) }

func fullTenantStaysAlive(t *testing.T, start func(testing.TB) *testStore) {
	store, ctx := start(t), t.Context()
	blue := store.add(t, "blue", 2<<20)
	const live, marked = `{"metadata": {"finalizers": ["a"]}}`, `{"metadata": {"finalizers": ["a"], "deletionTimestamp": "2026-01-01T00:00:00Z"}}`
	lease, object := blue.mustPut(t, "leases/kube-node-lease/a", nil, 0), blue.mustPut(t, "widgets/a", []byte(live), 0)
	fill(t, blue, 100_000)
	store.edit(t, "blue", func(r *proxyrecord.Record) { r.Quota = 1 << 20 })

	expectRefusal(t, errorOf(blue.put(ctx, "widgets/a", []byte(live+" "), object)), codes.ResourceExhausted, "quota of 1Mi")
	// An API server that starts creates what it needs, and goes on if that exists.
	expectRefusal(t, errorOf(blue.put(ctx, "widgets/a", []byte(live), 0)), codes.Unknown, "does not have the revision")
	blue.mustPut(t, "masterleases/10.0.0.1", nil, 0)
	// Even a tenant that has spent its reserve on leases renews them, and deletes.
	var err error
	for i := 0; err == nil; i++ {
		_, err = blue.put(ctx, fmt.Sprint("leases/default/", i), nil, 0)
	}
	expectRefusal(t, err, codes.ResourceExhausted)
	blue.mustPut(t, "leases/kube-node-lease/a", make([]byte, 1000), lease)
	object = blue.mustPut(t, "widgets/a", []byte(marked), object)
	blue.mustDelete(t, "widgets/a", object)

	store.edit(t, "blue", func(r *proxyrecord.Record) { r.Quota = 4 << 20 })
	blue.mustPut(t, "widgets/b", []byte(live), 0)
}

func TestAPINewReplicaKnowsTheUsage(t *testing.T) {
	store := startStore(t)
	blue := store.add(t, "blue", 1<<20)
	fill(t, blue, 100_000)
	for i, old := range store.replicas {
		old.stop()
		store.replicas[i] = startReplica(t, store.dial(t), old.address)
	}
	expectRefusal(t, errorOf(blue.put(t.Context(), "configmaps/more", make([]byte, 100_000), 0)), codes.ResourceExhausted)
}

func TestAPIRewritesDoNotFillTheStore(t *testing.T) {
	const limit = 64 << 20
	store := startStore(t, fmt.Sprint("quota-backend-bytes=", limit))
	busy, quiet := store.add(t, "busy", 16<<20), store.add(t, "quiet", 16<<20)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	var rewrites atomic.Int64
	for writer := range 8 {
		writers.Go(func() {
			var revision int64
			for ctx.Err() == nil {
				var err error
				if revision, err = busy.put(ctx, fmt.Sprint("configmaps/", writer), bytes.Repeat([]byte("x"), 900_000), revision); ctx.Err() == nil && err != nil {
					t.Error("the busy tenant was refused:", err)
					return
				}
				rewrites.Add(1)
			}
		})
	}
	eventually(t, func() error {
		overShare := func(r *replica) bool {
			busy := r.directory.cached("busy")
			return busy != nil && !busy.share.hasRoom(false)
		}
		if !slices.ContainsFunc(store.replicas, overShare) {
			return fmt.Errorf("%d rewrites have not used up the share", rewrites.Load())
		}
		return nil
	})
	var revision int64
	for range 300 {
		revision = quiet.mustPut(t, "configmaps/a", make([]byte, 1000), revision)
	}
	status, err := store.admin.Status(t.Context(), store.url)
	must(t, err)
	t.Logf("after %d rewrites the store has %d%% of its limit", rewrites.Load(), 100*status.DbSize/limit)
	if status.DbSize > limit*8/10 || len(status.Errors) > 0 {
		t.Errorf("the store has %d bytes, and reports %v", status.DbSize, status.Errors)
	}
	lease := connect(t, busy.user, store.replicas...)
	lease.mustPut(t, "leases/kube-system/scheduler", nil, lease.mustPut(t, "leases/kube-system/scheduler", nil, 0))
}

func TestAPIStoppedTenantIsCountedAndNotWatched(t *testing.T) {
	store := startStore(t)
	blue := store.add(t, "blue", 1<<20)
	blue.mustPut(t, "configmaps/first", make([]byte, 500_000), 0)
	store.edit(t, "blue", func(r *proxyrecord.Record) { r.Stopped = true })
	for _, r := range store.replicas {
		eventually(t, func() error {
			known := r.directory.cached("blue")
			if used, _ := known.meter.used(); !known.Stopped || used < 500_000 {
				return fmt.Errorf("stopped is %t, and %d bytes are counted", known.Stopped, used)
			}
			return nil
		})
		select {
		case <-r.directory.cached("blue").meter.wanted:
			t.Error("the stopped tenant's data is watched")
		default:
		}
	}

	// Someone may start its pods by hand.
	fill(t, blue, 10_000)
	if stored := store.storedBytes(t, "blue"); stored > 11<<20/10 {
		t.Errorf("the tenant stores %d bytes", stored)
	}
}
