package etcd

import (
	"cmp"
	"context"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

// Rewriter changes values in place, while their tenant serves.
type Rewriter interface {
	// Rewrite stores what change makes of each value under a prefix, unless that is nil. A value that
	// someone else has written or deleted since the call began is left as they made it.
	Rewrite(ctx context.Context, prefix string, change func(value []byte) []byte) error
}

// Rewrite fails if a move begins meanwhile, since it would then change only what is left behind.
func (c *connection) Rewrite(ctx context.Context, prefix string, change func([]byte) []byte) error {
	id, _, _ := strings.Cut(prefix[1:], "/")
	var record proxyrecord.Record
	if err := c.do(ctx, func(ctx context.Context) (err error) {
		if record, err = c.served(ctx, id); err == nil && record.Held {
			return proxyrecord.ErrChanged
		}
		return err
	}); err != nil {
		return err
	}
	err := c.scan(ctx, prefix, 0, func(kv *mvccpb.KeyValue) error {
		value, _, _ := proxyrecord.Original(kv.Value)
		if value = change(value); value == nil {
			return nil
		}
		return c.do(ctx, func(ctx context.Context) error {
			_, err := c.client.Txn(ctx).If(record.Unchanged(), clientv3.Compare(clientv3.ModRevision(string(kv.Key)), "=", kv.ModRevision)).
				Then(clientv3.OpPut(string(kv.Key), string(value), clientv3.WithIgnoreLease())).Commit()
			return err
		})
	})
	return cmp.Or(err, c.do(ctx, func(ctx context.Context) error {
		_, err := record.Commit(ctx, c.client)
		return err
	}))
}
