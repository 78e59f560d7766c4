package etcd

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// originKey is the first write to a managed store, so it was made one revision after the store's first.
const originKey = "berth/v1/origin"

// markOrigin writes originKey if the store holds no key at all.
func (c *connection) markOrigin(ctx context.Context) error {
	empty := clientv3.Compare(clientv3.CreateRevision("\x00"), "=", 0).WithRange("\x00")
	_, err := c.client.Txn(ctx).If(empty).Then(clientv3.OpPut(originKey, "")).Commit()
	return err
}
