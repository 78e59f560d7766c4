package storeproxy

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// maxCounts is how many tenants' data are read in whole at once, as at the proxy's start.
const maxCounts = 4

// directory has the newest record of each tenant that this replica has seen. The store may have a newer one.
type directory struct {
	store    store
	space    *space
	lifetime context.Context
	// A tenant that runs never waits to be counted behind those that are stopped.
	counts, stoppedCounts slots

	mutex   sync.RWMutex
	tenants map[string]*tenant
	loaded  atomic.Bool
}

func newDirectory(store store, space *space) *directory {
	return &directory{store: store, space: space, counts: make(slots, maxCounts), stoppedCounts: make(slots, 1), tenants: map[string]*tenant{}}
}

// cached returns nil for a tenant that is not known.
func (d *directory) cached(id string) *tenant {
	d.mutex.RLock()
	defer d.mutex.RUnlock()
	return d.tenants[id]
}

// find asks the store only about a tenant that is not known.
func (d *directory) find(ctx context.Context, id string) (*tenant, error) {
	if t := d.cached(id); t != nil && t.damage == nil {
		return t, nil
	}
	return d.refresh(ctx, id)
}

// refresh returns a record that is at least as new as the call.
func (d *directory) refresh(ctx context.Context, id string) (*tenant, error) {
	before := d.cached(id)
	response, err := d.store.Get(ctx, proxyrecord.KeyPrefix+id)
	if err != nil {
		return nil, status.Errorf(codes.Unavailable, "the store does not answer its proxy: %v", err)
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	// The answer stands even if its revision is lower, as after a store is restored, unless a newer record came meanwhile.
	switch known := d.tenants[id]; {
	case len(response.Kvs) == 0 && known == before:
		d.remove(id, math.MaxInt64)
	case len(response.Kvs) == 0:
		d.remove(id, response.Header.Revision)
	case known == before && known != nil && known.Revision > response.Kvs[0].ModRevision:
		d.remove(id, math.MaxInt64)
		d.put(response.Kvs[0])
	default:
		d.put(response.Kvs[0])
	}
	switch t := d.tenants[id]; {
	case t == nil:
		return nil, errDenied
	case t.damage != nil:
		return nil, status.Error(codes.Unavailable, t.damage.Error())
	default:
		return t, nil
	}
}

// put ignores a record that is older than what is known. The caller holds the mutex.
func (d *directory) put(kv *mvccpb.KeyValue) {
	record, damage := proxyrecord.Parse(kv)
	last := d.tenants[record.ID]
	if last != nil && record.Revision <= last.Revision {
		return
	}
	next := &tenant{Record: record, damage: damage, since: time.Now(), superseded: make(chan struct{}), lists: make(slots, maxLists)}
	if last != nil {
		next.lists = last.lists
	}
	switch {
	case damage != nil || record.Away != nil || len(record.Users) == 0:
	case last != nil && last.session != nil && sameSession(last.Record, record):
		next.session = last.session
	default:
		next.session = d.startSession(record)
	}
	d.tenants[record.ID] = next
	supersede(last, next.session)
}

// remove takes in that a tenant had no record at a revision. The caller holds the mutex.
func (d *directory) remove(id string, revision int64) {
	if last := d.tenants[id]; last != nil && last.Revision <= revision {
		delete(d.tenants, id)
		supersede(last, nil)
	}
}

func supersede(last *tenant, next *session) {
	if last == nil {
		return
	}
	close(last.superseded)
	if last.session != nil && last.session != next {
		last.end()
	}
}

func (d *directory) startSession(record proxyrecord.Record) *session {
	s := &session{share: newShare(record.ID, d.space), quota: newQuota(), leases: leases{open: map[int64]*lease{}}}
	s.lifetime, s.end = context.WithCancel(log.IntoContext(d.lifetime, log.FromContext(d.lifetime, "id", record.ID)))
	s.meter = newMeter(record.Prefix, s.share)
	counts := d.stoppedCounts
	if !record.Stopped {
		counts = d.counts
		s.meter.want()
	}
	go s.meter.run(s.lifetime, d.store, counts)
	return s
}

// served returns the tenants that have a session.
func (d *directory) served() []*tenant {
	d.mutex.RLock()
	defer d.mutex.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(d.tenants)), func(t *tenant) bool { return t.session == nil })
}

// complete reports whether every record has been read, and the data counted of every tenant that runs.
func (d *directory) complete() bool {
	return d.loaded.Load() && !slices.ContainsFunc(d.served(), func(t *tenant) bool {
		_, counted := t.meter.used()
		return !counted && !t.Stopped
	})
}

func (d *directory) follow() {
	wait.UntilWithContext(d.lifetime, func(ctx context.Context) {
		revision, err := d.load(ctx)
		if err == nil {
			err = d.store.watcher().Watch(ctx, d.apply, keyrange.After(proxyrecord.KeyPrefix, revision))
		}
		if ctx.Err() == nil {
			log.FromContext(ctx).Info("reading the tenants' records again", "cause", err.Error())
		}
	}, retryInterval)
}

func (d *directory) load(ctx context.Context) (int64, error) {
	var records []*mvccpb.KeyValue
	revision, err := d.store.reader().Keys(ctx, keyrange.Under(proxyrecord.KeyPrefix, 0), func(kv *mvccpb.KeyValue) error {
		records = append(records, kv)
		return nil
	})
	if err != nil {
		return 0, err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	gone := sets.KeySet(d.tenants)
	for _, kv := range records {
		d.put(kv)
		gone.Delete(idOf(kv))
	}
	for id := range gone {
		d.remove(id, revision)
	}
	d.loaded.Store(true)
	return revision, nil
}

func (d *directory) apply(response *pb.WatchResponse) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, event := range response.Events {
		if event.Type == mvccpb.Event_DELETE {
			d.remove(idOf(event.Kv), event.Kv.ModRevision)
		} else {
			d.put(event.Kv)
		}
	}
	return nil
}

func idOf(record *mvccpb.KeyValue) string {
	return strings.TrimPrefix(string(record.Key), proxyrecord.KeyPrefix)
}
