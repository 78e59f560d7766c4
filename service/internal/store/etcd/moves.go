package etcd

import (
	"context"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/move"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// forwardSeconds is how long a store goes on passing requests to a tenant's new store, once it has erased its copy.
const forwardSeconds = 24 * 60 * 60

// Moves takes running tenants to another store. The package move says how.
type Moves interface {
	// Move makes one try, which may take minutes, and returns for how long it held the tenant's requests.
	Move(ctx context.Context, id string, to Store) (held time.Duration, err error)
	// Settle ends any try that is under way, and reports whether the other store has the tenant.
	Settle(ctx context.Context, id string, to Store) (moved bool, err error)
	// EraseCopies erases each copy that a move has left in this store, if unneeded agrees.
	// That is told whether the copy is complete, and so may have been made the tenant's data by the other store.
	EraseCopies(ctx context.Context, unneeded func(id string, complete bool) (bool, error)) error
	// Forwards reports whether this store's proxy would pass any tenant's requests on to another store.
	Forwards(ctx context.Context) (bool, error)
}

func (c *connection) moveTo(id string, to Store) move.Move {
	target := to.(*connection)
	return move.Move{ID: id, From: move.Store{Client: c.client, Proxy: c.proxy}, To: move.Store{Client: target.client, Proxy: target.proxy}}
}

func (c *connection) Move(ctx context.Context, id string, to Store) (time.Duration, error) {
	return c.moveTo(id, to).Run(ctx)
}

func (c *connection) Settle(ctx context.Context, id string, to Store) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*callTimeout)
	defer cancel()
	moved, err := c.moveTo(id, to).Settle(ctx)
	if err != nil {
		return false, chain.Transient(v1alpha1.ReasonDataStoreUnavailable,
			"DataStores %s and %s cannot tell which of them has the tenant: %w", c.name, to.(*connection).name, err)
	}
	return moved, nil
}

func (c *connection) EraseCopies(ctx context.Context, unneeded func(id string, complete bool) (bool, error)) error {
	return c.scan(ctx, proxyrecord.KeyPrefix, 0, func(kv *mvccpb.KeyValue) error {
		// The proxies report a damaged record. One that expires has no copy any more.
		record, damage := proxyrecord.Parse(kv)
		if usable := damage == nil; !usable || record.Away == nil || kv.Lease != 0 {
			return nil
		}
		if erase, err := unneeded(record.ID, record.Away.Arrival != nil); !erase {
			return err
		}
		return c.do(ctx, func(ctx context.Context) error { return unless(c.eraseCopy(ctx, record), proxyrecord.ErrChanged) })
	})
}

func (c *connection) Forwards(ctx context.Context) (forwards bool, err error) {
	err = c.scan(ctx, proxyrecord.KeyPrefix, 0, func(kv *mvccpb.KeyValue) error {
		record, damage := proxyrecord.Parse(kv)
		forwards = forwards || damage == nil && record.Away != nil
		return nil
	})
	return forwards, err
}

// eraseCopy does nothing once the record has changed, as it does when a move or restore begins to bring the tenant here.
func (c *connection) eraseCopy(ctx context.Context, record proxyrecord.Record) error {
	owner, err := c.client.Get(ctx, idKey(record.ID))
	if err != nil {
		return err
	}
	writes := []clientv3.Op{clientv3.OpDelete(Root(record.ID), clientv3.WithPrefix())}
	for _, kv := range owner.Kvs {
		writes = append(writes, clientv3.OpDelete(string(kv.Key)), clientv3.OpDelete(tenantsPrefix+string(kv.Value)))
	}
	if _, err := record.Commit(ctx, c.client, writes...); err != nil {
		return err
	}
	lease, err := c.client.Grant(ctx, forwardSeconds)
	if err != nil {
		return err
	}
	record.Away.Arrival = nil
	_, err = proxyrecord.Put(ctx, c.client, record, clientv3.WithLease(lease.ID))
	return err
}
