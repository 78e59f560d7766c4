package storeproxy

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// meter knows how much one tenant stores. It reads the data once, and then each change, through whichever replica that came.
type meter struct {
	prefix string
	share  *share
	// wanted is closed by want. Until then the data is counted once, and no change is followed.
	wanted chan struct{}
	want   func()

	mutex sync.Mutex
	// bytes is the usage at revision, which is 0 until the first count.
	bytes, revision int64
	// lastWrite is the revision of the newest write through this replica.
	lastWrite int64
	waiting   []waiter
}

type waiter struct {
	revision int64
	calls    []func()
}

func newMeter(prefix string, share *share) *meter {
	wanted := make(chan struct{})
	return &meter{prefix: prefix, share: share, wanted: wanted, want: sync.OnceFunc(func() { close(wanted) })}
}

func (m *meter) used() (bytes int64, counted bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.bytes, m.revision > 0
}

// whenCounted makes calls that do not block, once the write at a revision is part of the usage or the meter has stopped.
func (m *meter) whenCounted(revision int64, calls ...func()) {
	m.want()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.lastWrite = max(m.lastWrite, revision)
	if next := (waiter{revision, calls}); !m.reached(next) && len(calls) > 0 {
		m.waiting = append(m.waiting, next)
	}
}

// reached makes a waiter's calls if it is their time. The caller holds the mutex.
func (m *meter) reached(w waiter) bool {
	if w.revision > m.revision {
		return false
	}
	for _, call := range w.calls {
		call()
	}
	return true
}

// settled returns the usage once it includes every write that this replica has made so far.
func (m *meter) settled(ctx context.Context) (int64, error) {
	m.mutex.Lock()
	revision := max(m.lastWrite, 1)
	m.mutex.Unlock()
	done := make(chan struct{})
	m.whenCounted(revision, func() { close(done) })
	select {
	case <-done:
		bytes, _ := m.used()
		return bytes, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (m *meter) advance(bytes, revision int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.bytes, m.revision = bytes, revision
	m.waiting = slices.DeleteFunc(m.waiting, m.reached)
}

// forget makes everyone wait for the next count, which includes every write so far whatever its revision was.
func (m *meter) forget() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.revision, m.lastWrite = 0, 0
	for i := range m.waiting {
		m.waiting[i].revision = 1
	}
}

// run ends with the session. By then the tenant's record has changed, so the store refuses the writes that this lets go on.
func (m *meter) run(ctx context.Context, store store, counts slots) {
	var bytes, revision int64
	defer func() { m.advance(bytes, math.MaxInt64) }()
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		var err error
		if revision == 0 {
			bytes, revision, err = m.count(ctx, store, counts)
		}
		if err == nil {
			m.advance(bytes, revision)
			err = m.follow(ctx, store, &bytes, &revision)
		}
		if errors.Is(err, keyrange.ErrHistory) {
			revision = 0
			m.forget()
		}
		if ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("measuring a tenant again", "cause", err.Error())
		}
	}, retryInterval)
}

func (m *meter) count(ctx context.Context, store store, counts slots) (bytes, revision int64, err error) {
	if err := counts.take(ctx); err != nil {
		return 0, 0, err
	}
	defer counts.free()
	revision, err = store.reader().Keys(ctx, keyrange.Under(m.prefix+"/", 0), func(kv *mvccpb.KeyValue) error {
		bytes += m.sizeOf(kv)
		return nil
	})
	if err != nil {
		return 0, 0, err
	}
	return bytes, revision, nil
}

func (m *meter) follow(ctx context.Context, store store, bytes, revision *int64) error {
	select {
	case <-m.wanted:
	case <-ctx.Done():
		return ctx.Err()
	}
	request := keyrange.After(m.prefix+"/", *revision)
	request.PrevKv = true
	next := *bytes
	return store.watcher().Watch(ctx, func(response *pb.WatchResponse) error {
		if response.Created && response.Header.Revision < *revision {
			return keyrange.ErrHistory // The store may have been restored to an earlier state.
		}
		for _, event := range response.Events {
			put := event.Type == mvccpb.Event_PUT
			if event.PrevKv != nil {
				next -= m.sizeOf(event.PrevKv)
			} else if !put || event.Kv.CreateRevision != event.Kv.ModRevision {
				return keyrange.ErrHistory
			}
			if put {
				next += m.sizeOf(event.Kv)
				m.share.written(isSmallLease(m.prefix, event.Kv.Key, event.Kv.Value), len(event.Kv.Key)+len(event.Kv.Value))
			}
		}
		if reached := keyrange.Reached(response); reached > *revision {
			*bytes, *revision = next, reached
			m.advance(next, reached)
		}
		return nil
	}, request)
}

func (m *meter) sizeOf(kv *mvccpb.KeyValue) int64 {
	value, _, _ := proxyrecord.Original(kv.Value)
	return countedSize(m.prefix, kv.Key, value)
}
