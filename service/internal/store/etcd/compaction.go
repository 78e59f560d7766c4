package etcd

import (
	"context"
	"slices"
	"strconv"

	"go.etcd.io/etcd/api/v3/authpb"
	clientv3 "go.etcd.io/etcd/client/v3"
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

// shareCompaction lets a tenant's role read the announcements.
func (c *connection) shareCompaction(ctx context.Context, id string) error {
	role, err := c.client.RoleGet(ctx, User(id))
	if err != nil || slices.ContainsFunc(role.Perm, func(p *authpb.Permission) bool { return string(p.Key) == CompactionKey }) {
		return err
	}
	_, err = c.client.RoleGrantPermission(ctx, User(id), CompactionKey, "", clientv3.PermissionType(clientv3.PermRead))
	return err
}
