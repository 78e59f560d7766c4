package etcd

import (
	"context"
	"strconv"
)

// CompactionKey is where Kubernetes' API servers read up to which revision their store is compacted. Its name takes no prefix.
const CompactionKey = "compact_rev_key"

func (c *connection) AnnounceCompaction(ctx context.Context) error {
	return c.do(ctx, func(ctx context.Context) error {
		last, err := c.client.Get(ctx, CompactionKey)
		if err != nil {
			return err
		}
		var revision int64
		if len(last.Kvs) > 0 {
			revision = last.Kvs[0].ModRevision
		}
		_, err = c.client.Put(ctx, CompactionKey, strconv.FormatInt(revision, 10))
		return err
	})
}
