//go:build apiserver

package storeproxy

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
)

// traffic is a writer that never retries, and two watches: one of all that it writes, and one of keys that it writes only at the end.
type traffic struct {
	client *client
	writes atomic.Int64
	stop   func()

	mutex               sync.Mutex
	written, seen, rare []string
}

func describe(key string, revision int64, value, previous []byte) string {
	return fmt.Sprintf("%s at %d: %q after %q", key, revision, value, previous)
}

func startTraffic(t *testing.T, c *client) *traffic {
	tr := &traffic{client: c}
	tr.watch(t, "busy/", &tr.seen)
	tr.watch(t, "rare/", &tr.rare)
	var stopped atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		current := make([]*mvccpb.KeyValue, 7)
		for i := 0; !stopped.Load(); i++ {
			var err error
			if current[i%7], err = tr.write(t.Context(), i, current[i%7]); err != nil {
				t.Error("a request failed:", err)
				return
			}
			tr.writes.Add(1)
		}
	})
	tr.stop = func() {
		stopped.Store(true)
		writer.Wait()
	}
	t.Cleanup(tr.stop)
	tr.await(t)
	return tr
}

// write reads a key, and then creates, updates or deletes it by the revision that it remembers.
func (tr *traffic) write(ctx context.Context, i int, old *mvccpb.KeyValue) (next *mvccpb.KeyValue, err error) {
	ctx, name := context.WithoutCancel(ctx), fmt.Sprint("busy/", i%7)
	key := tr.client.prefix + name
	if read, err := tr.client.Kubernetes.Get(ctx, key, kubernetes.GetOptions{}); err != nil {
		return nil, err
	} else if read.KV.GetModRevision() != old.GetModRevision() || string(read.KV.GetValue()) != string(old.GetValue()) {
		return nil, fmt.Errorf("read %v after writing %v", read.KV, old)
	}
	var revision int64
	if old != nil && i%5 == 0 {
		var deleted kubernetes.DeleteResponse
		deleted, err = tr.client.OptimisticDelete(ctx, key, old.ModRevision, kubernetes.DeleteOptions{})
		revision = deleted.Revision
	} else {
		value := fmt.Append(nil, i)
		revision, err = tr.client.put(ctx, name, value, old.GetModRevision())
		next = &mvccpb.KeyValue{Value: value, ModRevision: revision}
	}
	tr.written = append(tr.written, describe(key, revision, next.GetValue(), old.GetValue()))
	return next, err
}

func (tr *traffic) watch(t *testing.T, under string, into *[]string) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	var watcher sync.WaitGroup
	t.Cleanup(watcher.Wait)
	t.Cleanup(cancel)
	now, err := tr.client.KV.Get(ctx, tr.client.prefix)
	must(t, err)
	responses := tr.client.Watch(ctx, tr.client.prefix+under, clientv3.WithPrefix(), clientv3.WithPrevKV(), clientv3.WithRev(now.Header.Revision+1))
	watcher.Go(func() {
		for response := range responses {
			if err := response.Err(); err != nil && ctx.Err() == nil {
				t.Errorf("the watch of %s failed: %v", under, err)
			}
			tr.mutex.Lock()
			for _, event := range response.Events {
				*into = append(*into, describe(string(event.Kv.Key), event.Kv.ModRevision, event.Kv.Value, event.PrevKv.GetValue()))
			}
			tr.mutex.Unlock()
		}
	})
}

// await returns after 30 more writes.
func (tr *traffic) await(t *testing.T) {
	t.Helper()
	want := tr.writes.Load() + 30
	eventually(t, func() error {
		if t.Failed() {
			t.FailNow()
		} else if tr.writes.Load() < want {
			return fmt.Errorf("the writer is stuck after %d writes", tr.writes.Load())
		}
		return nil
	})
}

// check stops the writer, and expects each watch to have seen each of its writes once and in order.
func (tr *traffic) check(t *testing.T) {
	t.Helper()
	tr.await(t)
	tr.stop()
	rare := []string{describe(tr.client.prefix+"rare/a", tr.client.mustPut(t, "rare/a", nil, 0), nil, nil)}
	eventually(t, func() error {
		tr.mutex.Lock()
		defer tr.mutex.Unlock()
		if !t.Failed() && (!slices.Contains(tr.seen, tr.written[len(tr.written)-1]) || len(tr.rare) == 0) {
			return fmt.Errorf("the watches saw %d of %d and %d of 1 writes", len(tr.seen), len(tr.written), len(tr.rare))
		}
		expect(t, tr.written, tr.seen)
		expect(t, rare, tr.rare)
		return nil
	})
}

func TestAPIReplacingReplicasFailsNoRequest(t *testing.T) {
	onEachBackend(t, replacingReplicasFailsNoRequest)
}

func replacingReplicasFailsNoRequest(t *testing.T, start func(testing.TB) *testStore) {
	store := start(t)
	tr := startTraffic(t, store.add(t, "blue", ampleQuota))
	for turn := range 6 {
		old := store.replicas[turn%2]
		old.stop()
		tr.await(t)
		store.replicas[turn%2] = startReplica(t, store.dial(t), old.address)
		store.add(t, fmt.Sprint("neighbour", turn), ampleQuota)
	}
	tr.check(t)
}
