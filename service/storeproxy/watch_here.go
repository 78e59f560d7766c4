package storeproxy

import (
	"context"
	"slices"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

const (
	// maxWatches is how many one tenant may have through one replica.
	maxWatches = 20_000
	// tooOldIDs is where the IDs of watches begin that ask for what stayed in an earlier store. etcd counts all others from 0.
	tooOldIDs = 1 << 40
	// A stream of a tenant that has left has drainTimeout to deliver its last events, and asks every drainInterval whether it has.
	drainTimeout  = 5 * time.Second
	drainInterval = 20 * time.Millisecond
)

// watches is a stream of a tenant that this store served when it began.
type watches struct {
	*stream
	proxy  *Proxy
	tenant *tenant
	// tooOld counts the IDs that request has given.
	tooOld int64
	// inFragments is true while the client has part of a response.
	inFragments bool

	mutex sync.Mutex
	// open is this stream's part of the session's count. It is negative once the stream has ended.
	open int64
}

func (p *Proxy) watchHere(s *stream, t *tenant) (err error) {
	if err := p.confirm(s.ctx, t); err != nil {
		return err
	}
	if s.source, err = keyrange.Open(s.ctx, p.store.ActiveConnection()); err != nil {
		return err
	}
	w := &watches{stream: s, proxy: p, tenant: t}
	defer w.uncount()
	defer context.AfterFunc(t.lifetime, w.drain)()
	return s.relay(w.request, w.respond)
}

func (w *watches) count(change int64) (total int64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.open < 0 || w.open+change < 0 {
		return 0
	}
	w.open += change
	return w.tenant.watches.Add(change)
}

func (w *watches) uncount() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.tenant.watches.Add(-w.open)
	w.open = -1
}

func (w *watches) request(request *pb.WatchRequest) error {
	create := request.GetCreateRequest()
	if create == nil {
		return w.ask(request)
	}
	if err := w.tenant.confineRead(create.Key, create.RangeEnd); err != nil {
		return err
	} else if create.WatchId != clientv3.AutoWatchID {
		return status.Error(codes.Unimplemented, "the store's proxy chooses the ID of a watch itself")
	} else if w.count(1) > maxWatches {
		return status.Errorf(codes.ResourceExhausted, "this tenant has %d watches on its store, which is the limit", maxWatches)
	}
	// etcd's client joins fragments even if it has not asked for them.
	create.Fragment = true
	if create.StartRevision <= 0 {
		return w.ask(request)
	}
	after, kept := w.tenant.Revisions.Stored(create.StartRevision - 1)
	if create.StartRevision = after + 1; kept {
		return w.ask(request)
	}
	// The store makes and cancels a watch that matches nothing, so that its two answers come in their turn. respond adds the cause.
	w.tooOld++
	id := tooOldIDs + w.tooOld
	if err := w.ask(keyrange.Create(&pb.WatchCreateRequest{Key: []byte(proxyrecord.KeyPrefix), WatchId: id})); err != nil {
		return err
	}
	return w.ask(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CancelRequest{CancelRequest: &pb.WatchCancelRequest{WatchId: id}}})
}

func (w *watches) respond(response *pb.WatchResponse) error {
	if slices.ContainsFunc(response.Events, mayFollowMove) {
		if err := w.awaitRecord(); err != nil {
			return err
		}
	}
	revisions := w.tenant.Revisions
	hadEvents, drained := len(response.Events) > 0, false
	// A member that lags still has the writes of the copy to report.
	response.Events = slices.DeleteFunc(response.Events, func(event *mvccpb.Event) bool { return event.Kv.ModRevision <= revisions.Start })
	if leftAt, over := w.leftAt(); over && leftAt == 0 {
		return errResume
	} else if over {
		response.Events = slices.DeleteFunc(response.Events, func(event *mvccpb.Event) bool { return event.Kv.ModRevision > leftAt })
		drained = response.WatchId == clientv3.InvalidWatchID && keyrange.Reached(response) >= leftAt
	}
	// Without its events, a response would pass for a report of progress.
	if hadEvents && len(response.Events) == 0 && !w.inFragments {
		return nil
	}
	w.inFragments = response.Fragment

	response.Header = w.tenant.header(response.Header)
	for _, event := range response.Events {
		w.tenant.translate(event.Kv, event.PrevKv)
	}
	if response.CompactRevision != 0 {
		response.CompactRevision = revisions.Seen(response.CompactRevision)
	} else if response.Canceled && response.WatchId > tooOldIDs {
		response.CompactRevision = revisions.Oldest
	}
	// A watch that is compacted is still there until its client cancels it.
	if response.Canceled && (response.CompactRevision == 0 || response.WatchId > tooOldIDs) {
		w.count(-1)
	}
	if err := w.client.SendMsg(response); err != nil || !drained {
		return err
	}
	return errResume
}

// mayFollowMove is true for an event that may have happened after the tenant had left: a lease ran out, its old copy was
// erased, or a move back began. Only a write through a proxy proves that the tenant was served here.
func mayFollowMove(event *mvccpb.Event) bool {
	_, _, copied := proxyrecord.Original(event.Kv.Value)
	return copied || event.Type == mvccpb.Event_DELETE
}

// awaitRecord returns when the directory has a record that is as new as the call, and not held.
func (w *watches) awaitRecord() error {
	now, err := w.proxy.directory.refresh(w.ctx, w.tenant.ID)
	for err == nil && now.Held {
		now, err = w.proxy.afterHold(w.ctx, now)
	}
	return err
}

// leftAt reports whether the session is over. If a move ended it, revision is the store's last that belongs to the tenant.
func (w *watches) leftAt() (revision int64, over bool) {
	switch now := w.proxy.directory.cached(w.tenant.ID); {
	case now != nil && now.session == w.tenant.session:
		return 0, false
	case now != nil && now.Away != nil && sameSession(now.Record, w.tenant.Record):
		return now.Away.LeftAt, true
	default:
		return 0, true
	}
}

// drain ends the stream when its session has. After a move, the client must first have every event of this store,
// and know that it has: the next store cannot tell it what happened here.
func (w *watches) drain() {
	defer w.end(errResume)
	if revision, _ := w.leftAt(); revision > 0 {
		ctx, cancel := context.WithTimeout(w.ctx, drainTimeout)
		defer cancel()
		wait.Until(func() { _ = w.ask(keyrange.AskProgress()) }, drainInterval, ctx.Done()) // relay reports a broken stream.
	}
}
