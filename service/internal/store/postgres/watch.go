package postgres

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	kine "github.com/k3s-io/kine/pkg/server"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// progressInterval is how often a quiet watch that wants it hears how far the store has come.
const progressInterval = 5 * time.Second

type watchServer struct {
	pb.UnimplementedWatchServer
	*Database
}

// stream has all of its work done by one goroutine, so a report of progress never overtakes an event.
type stream struct {
	*Database
	client   pb.Watch_WatchServer
	woken    chan struct{}
	watchers map[int64]*watcher
	nextID   int64
	// asked is the revision that a request for progress waits for. The feed's mutex guards it.
	asked int64
}

type watcher struct {
	*pb.WatchCreateRequest
	stream *stream
	names  span

	// The feed's mutex guards the rest. The client has had every change up to sent, and pending follows unless the watch is behind.
	sent    int64
	behind  bool
	pending []*kine.Event
	bytes   int
}

func (w *watcher) wake() {
	select {
	case w.stream.woken <- struct{}{}:
	default:
	}
}

func (w *watcher) fallBehind() {
	w.behind, w.pending, w.bytes = true, nil, 0
	w.wake()
}

func (s watchServer) Watch(client pb.Watch_WatchServer) error {
	ctx, end := context.WithCancelCause(client.Context())
	defer end(nil)
	err := s.await(ctx)
	own := &stream{Database: s.Database, client: client, woken: make(chan struct{}, 1), watchers: map[int64]*watcher{}}
	defer func() { own.remove(slices.Collect(maps.Keys(own.watchers))...) }()
	requests, ticker := make(chan *pb.WatchRequest), time.NewTicker(progressInterval)
	defer ticker.Stop()
	go func() {
		for request, err := client.Recv(); err == nil; request, err = client.Recv() {
			select {
			case requests <- request:
			case <-ctx.Done():
			}
		}
	}()
	for err == nil {
		var due bool
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case request := <-requests:
			err = own.answer(ctx, request)
		case <-own.woken:
		case <-ticker.C:
			due = true
		}
		if err == nil {
			err = own.deliver(ctx, due)
		}
	}
	return forClient(ctx, err)
}

func (s *stream) remove(ids ...int64) {
	s.feed.mutex.Lock()
	defer s.feed.mutex.Unlock()
	for _, id := range ids {
		delete(s.feed.watchers, s.watchers[id])
		delete(s.watchers, id)
	}
}

func (s *stream) answer(ctx context.Context, request *pb.WatchRequest) error {
	present, err := s.dialect.CurrentRevision(ctx)
	if err != nil {
		return err
	}
	if cancel := request.GetCancelRequest(); cancel != nil {
		s.remove(cancel.WatchId)
		return s.client.Send(&pb.WatchResponse{Header: s.header(present), WatchId: cancel.WatchId, Canceled: true})
	} else if create := request.GetCreateRequest(); create != nil {
		return s.create(create, present)
	}
	s.feed.mutex.Lock()
	defer s.feed.mutex.Unlock()
	s.asked = cmp.Or(s.asked, present)
	return nil
}

func (s *stream) create(request *pb.WatchCreateRequest, present int64) error {
	names, err := spanOf(request.Key, request.RangeEnd)
	if err != nil {
		return err
	}
	if request.WatchId == clientv3.AutoWatchID {
		request.WatchId, s.nextID = s.nextID, s.nextID+1
	}
	w := &watcher{WatchCreateRequest: request, stream: s, names: names, sent: cmp.Or(max(request.StartRevision, 0), present+1) - 1}
	s.feed.mutex.Lock()
	w.behind, s.watchers[w.WatchId], s.feed.watchers[w] = w.sent < s.feed.revision, w, true
	s.feed.mutex.Unlock()
	return s.client.Send(&pb.WatchResponse{Header: s.header(present), WatchId: w.WatchId, Created: true})
}

// deliver sends what each watch has yet to get, and then any report of progress.
func (s *stream) deliver(ctx context.Context, progressDue bool) error {
	reached := int64(math.MaxInt64)
	for _, w := range s.watchers {
		revision, err := s.send(ctx, w)
		if reached = min(reached, revision); err == nil && progressDue && w.ProgressNotify && revision > 0 {
			err = s.client.Send(&pb.WatchResponse{Header: s.header(revision), WatchId: w.WatchId})
		}
		if err != nil {
			return err
		}
	}
	s.feed.mutex.Lock()
	answered := s.asked != 0 && reached >= s.asked
	if answered {
		s.asked = 0
	}
	s.feed.mutex.Unlock()
	if !answered || len(s.watchers) == 0 {
		return nil
	}
	return s.client.Send(&pb.WatchResponse{Header: s.header(reached), WatchId: clientv3.InvalidWatchID})
}

// send returns the revision up to which a watch has now had every change, or 0 if it has more to read or has yet to begin.
func (s *stream) send(ctx context.Context, w *watcher) (int64, error) {
	s.feed.mutex.Lock()
	events, behind, sent, reached := w.pending, w.behind, w.sent, s.feed.revision
	if w.pending, w.bytes = nil, 0; !behind {
		w.sent = max(sent, reached)
	}
	s.feed.mutex.Unlock()
	if behind {
		return 0, s.sendMissed(ctx, w, sent)
	} else if reached < sent {
		return 0, nil
	}
	return reached, s.sendEvents(w, events, reached)
}

// sendMissed reads one page of what a watch has missed. The feed serves it again from the moment at which it has read all that the feed has.
func (s *stream) sendMissed(ctx context.Context, w *watcher, sent int64) error {
	batch, err := s.log.After(ctx, w.names.start, w.names.end, max(sent, 1), 0)
	if errors.Is(err, kine.ErrCompacted) {
		s.remove(w.WatchId)
		compacted, err := s.log.CompactRevision(ctx)
		if err != nil {
			return err
		}
		return s.client.Send(&pb.WatchResponse{Header: s.header(batch.CurrentRev), WatchId: w.WatchId, Canceled: true, CompactRevision: compacted})
	} else if err != nil && !errors.Is(err, kine.ErrFutureRev) {
		return err
	}
	s.feed.mutex.Lock()
	if len(batch.Events) > 0 {
		w.sent = batch.Events[len(batch.Events)-1].KV.ModRevision
	} else {
		w.sent = max(sent, batch.CurrentRev)
	}
	w.behind = w.sent < s.feed.revision
	s.feed.mutex.Unlock()
	w.wake()
	return s.sendEvents(w, batch.Events, batch.CurrentRev)
}

func (s *stream) sendEvents(w *watcher, events []*kine.Event, revision int64) error {
	if len(events) == 0 {
		return nil
	}
	response := &pb.WatchResponse{Header: s.header(revision), WatchId: w.WatchId}
	for _, stored := range events {
		event := &mvccpb.Event{Kv: keyValue(stored.KV)}
		if stored.Delete {
			event.Type, event.Kv.CreateRevision = mvccpb.Event_DELETE, 0
		}
		if w.PrevKv {
			event.PrevKv = keyValue(stored.PrevKV)
		}
		response.Events = append(response.Events, event)
	}
	return s.client.Send(response)
}
