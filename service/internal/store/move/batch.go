package move

import (
	"context"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

const (
	// By default etcd takes 128 operations and 1.5 MiB in a request. A larger value goes in a request of its own.
	batchKeys  = 120
	batchBytes = 512 << 10
	// leaseMargin, in seconds, makes a key expire in the old store before its copy does. Watches hear of it from the store that serves.
	leaseMargin = 10
)

// change is the last thing that happened to a key. Its lease is the old store's.
type change struct {
	deletes bool
	value   []byte
	lease   clientv3.LeaseID
}

// batch gathers changes, and writes them to the new store while that still has this try's record.
type batch struct {
	from, to *clientv3.Client
	target   proxyrecord.Record
	changes  map[string]change
	bytes    int
	// leases has the new store's lease for each of the old one's.
	leases map[clientv3.LeaseID]lease
}

type lease struct {
	id clientv3.LeaseID
	// usableUntil is well before it expires.
	usableUntil time.Time
}

func newBatch(from, to *clientv3.Client, target proxyrecord.Record) *batch {
	return &batch{from: from, to: to, target: target, changes: map[string]change{}, leases: map[clientv3.LeaseID]lease{}}
}

func (b *batch) add(ctx context.Context, key string, next change) error {
	size := len(key) + len(next.value)
	if len(b.changes) == batchKeys || b.bytes+size > batchBytes {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.changes[key] = next
	b.bytes += size
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	if len(b.changes) == 0 {
		return nil
	}
	var operations []clientv3.Op
	for key, change := range b.changes {
		if change.deletes {
			operations = append(operations, clientv3.OpDelete(key))
			continue
		}
		lease, err := b.leaseFor(ctx, change.lease)
		if err != nil {
			return err
		}
		operations = append(operations, clientv3.OpPut(key, string(change.value), clientv3.WithLease(lease)))
	}
	clear(b.changes)
	b.bytes = 0
	_, err := b.target.Commit(ctx, b.to, operations...)
	return err
}

func (b *batch) leaseFor(ctx context.Context, old clientv3.LeaseID) (clientv3.LeaseID, error) {
	if known := b.leases[old]; old == clientv3.NoLease || time.Now().Before(known.usableUntil) {
		return known.id, nil
	}
	left, err := b.from.TimeToLive(ctx, old)
	if err != nil {
		return 0, err
	}
	ttl, now := max(left.TTL, 0)+leaseMargin, time.Now()
	granted, err := b.to.Grant(ctx, ttl)
	if err != nil {
		return 0, err
	}
	b.leases[old] = lease{id: granted.ID, usableUntil: now.Add(time.Duration(ttl-leaseMargin/2) * time.Second)}
	return granted.ID, nil
}
