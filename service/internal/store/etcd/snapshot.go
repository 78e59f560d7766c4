package etcd

import (
	"context"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

// markKey is written once in a store's life. It tells apart two stores whose members had the same names, and so the same cluster ID.
const markKey = "berth/v1/origin"

// maxKnownLeases bounds what a snapshot remembers of leases.
const maxKnownLeases = 4096

// Mark is a moment in the history of one store.
type Mark struct {
	// Store stands for that history. Revisions of different ones cannot be compared.
	Store    string
	Revision int64
	// Seen is that revision as one tenant sees it.
	Seen int64
}

// Snapshots reads a tenant's data as it was at one moment, while the tenant goes on.
type Snapshots interface {
	// Mark returns the present moment. It fails for a tenant that has moved away.
	Mark(ctx context.Context, id string) (Mark, error)
	// Snapshot visits the keys under a tenant's prefix in order, without that prefix, so each starts with "/".
	// ttl is what is left of the key's lease in seconds, at least 1, or 0 if it has none. Errors of visit are
	// returned as they are. Only each request has a deadline, and a compaction past revision is a transient error.
	Snapshot(ctx context.Context, prefix string, revision int64, visit func(key, value []byte, ttl int64) error) error
}

func (c *connection) Mark(ctx context.Context, id string) (mark Mark, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.Get(ctx, markKey)
		if err != nil {
			return err
		}
		var created int64
		if len(response.Kvs) > 0 {
			created = response.Kvs[0].CreateRevision
		}
		record, err := c.served(ctx, id)
		revision := response.Header.Revision
		mark = Mark{Store: fmt.Sprintf("%x-%d", response.Header.ClusterId, created), Revision: revision, Seen: record.Revisions.Seen(revision)}
		return err
	})
	return mark, err
}

func (c *connection) Snapshot(ctx context.Context, prefix string, revision int64, visit func(key, value []byte, ttl int64) error) error {
	defer c.pin(revision)()
	prefix = strings.TrimSuffix(prefix, "/")
	known := map[int64]int64{}
	err := c.scan(ctx, prefix+"/", revision, func(kv *mvccpb.KeyValue) (err error) {
		if kv.Lease != 0 && known[kv.Lease] == 0 {
			if len(known) >= maxKnownLeases {
				clear(known)
			}
			if known[kv.Lease], err = c.timeToLive(ctx, kv.Lease); err != nil {
				return err
			}
		}
		value, _, _ := proxyrecord.Original(kv.Value)
		return visit(kv.Key[len(prefix):], value, known[kv.Lease])
	})
	return err
}

// timeToLive gives a second to a lease that has run out since the revision, so that its keys do not live for ever.
func (c *connection) timeToLive(ctx context.Context, lease int64) (seconds int64, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.TimeToLive(ctx, clientv3.LeaseID(lease))
		if err == nil {
			seconds = max(response.TTL, 1)
		}
		return err
	})
	return seconds, err
}
