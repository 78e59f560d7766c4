package move

import (
	"context"
	"errors"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

const (
	pageBytes = 2 << 20
	// progressInterval is how often the old store is asked whether it has sent every change.
	progressInterval = 10 * time.Millisecond
)

var errCaughtUp = errors.New("the copy has caught up")

// copier keeps a copy of all generations of a tenant's data in the new store.
type copier struct {
	from, to       *clientv3.Client
	source, target proxyrecord.Record
	root           string
	batch          *batch
	// The copy has the data as of the old store's revision. That has not changed since lastChange.
	revision, lastChange int64
}

func newCopier(m Move, source, target proxyrecord.Record) *copier {
	c := &copier{from: m.From.Client, to: m.To.Client, source: source, target: target, root: proxyrecord.Root(m.ID)}
	c.batch = newBatch(c.from, c.to, target)
	return c
}

func reader(store *clientv3.Client) keyrange.Reader {
	return keyrange.Reader{PageBytes: pageBytes, Fetch: func(ctx context.Context, page *pb.RangeRequest, options ...grpc.CallOption) (*pb.RangeResponse, error) {
		return clientv3.RetryKVClient(store).Range(ctx, page, append(options, grpc.WaitForReady(true))...)
	}}
}

// prepare does all that needs no hold.
func (c *copier) prepare(ctx context.Context) (err error) {
	if _, err := c.target.Commit(ctx, c.to, clientv3.OpDelete(c.root, clientv3.WithPrefix())); err != nil {
		return err
	}
	c.revision, err = reader(c.from).Keys(ctx, keyrange.Under(c.root, 0), func(kv *mvccpb.KeyValue) error { return c.put(ctx, kv) })
	if err != nil {
		return err
	}
	c.lastChange = c.revision
	if err := c.catchUpWithPresent(ctx); err != nil {
		return err
	}
	if err := c.compareContents(ctx); err != nil {
		return err
	}
	for range maxRounds {
		start := time.Now()
		if err := c.catchUpWithPresent(ctx); err != nil || time.Since(start) < shortRound {
			return err
		}
	}
	return nil
}

func (c *copier) put(ctx context.Context, kv *mvccpb.KeyValue) error {
	c.source.Revisions.Translate(kv)
	return c.batch.add(ctx, string(kv.Key), change{value: proxyrecord.Copy(kv), lease: clientv3.LeaseID(kv.Lease)})
}

func (c *copier) catchUpWithPresent(ctx context.Context) error {
	present, err := c.from.Get(ctx, c.source.Key(), clientv3.WithCountOnly())
	if err != nil {
		return err
	}
	return c.catchUp(ctx, present.Header.Revision)
}

// catchUp brings the copy to a revision of the old store, and no further.
func (c *copier) catchUp(ctx context.Context, until int64) error {
	if until > c.revision {
		watcher := keyrange.Watcher{Conn: c.from.ActiveConnection(), AskEvery: progressInterval}
		err := watcher.Watch(ctx, func(response *pb.WatchResponse) error { return c.apply(ctx, response, until) }, keyrange.After(c.root, c.revision))
		if !errors.Is(err, errCaughtUp) {
			return err
		}
		c.revision = until
	}
	return c.batch.flush(ctx)
}

func (c *copier) apply(ctx context.Context, response *pb.WatchResponse, until int64) (err error) {
	reached := keyrange.Reached(response)
	for _, event := range response.Events {
		if event.Kv.ModRevision > until {
			return errCaughtUp
		}
		if c.lastChange = event.Kv.ModRevision; event.Type == mvccpb.Event_PUT {
			err = c.put(ctx, event.Kv)
		} else {
			err = c.batch.add(ctx, string(event.Kv.Key), change{deletes: true})
		}
		if err != nil {
			return err
		}
	}
	if reached >= until {
		return errCaughtUp
	}
	return nil
}
