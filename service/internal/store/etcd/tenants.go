package etcd

import (
	"context"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

func idKey(id string) string                       { return "berth/v1/ids/" + id }
func tenantKey(tenant types.NamespacedName) string { return "berth/v1/tenants/" + tenant.String() }

func (c *connection) Find(ctx context.Context, tenant types.NamespacedName) (id string, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.Get(ctx, tenantKey(tenant))
		if err == nil && len(response.Kvs) > 0 {
			id = string(response.Kvs[0].Value)
		}
		return err
	})
	return id, err
}

func (c *connection) HasData(ctx context.Context, id string) (found bool, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.Get(ctx, Root(id), clientv3.WithPrefix(), clientv3.WithCountOnly())
		found = err == nil && response.Count > 0
		return err
	})
	return found, err
}

func (c *connection) Grant(ctx context.Context, tenant types.NamespacedName, id string) error {
	recorded, err := c.Find(ctx, tenant)
	if err != nil {
		return err
	}
	return c.do(ctx, func(ctx context.Context) error {
		if recorded != id {
			if err := c.claim(ctx, tenant, id); err != nil {
				return err
			}
			recorded = id
		}
		numbers, err := c.users(ctx, id)
		if err != nil {
			return err
		}
		if err := c.addUsers(ctx, id, numbers); err != nil {
			return err
		}
		return c.shareCompaction(ctx, id)
	})
}

func (c *connection) claim(ctx context.Context, tenant types.NamespacedName, id string) error {
	response, err := c.client.Txn(ctx).If(
		clientv3.Compare(clientv3.CreateRevision(idKey(id)), "=", 0),
		clientv3.Compare(clientv3.CreateRevision(tenantKey(tenant)), "=", 0),
	).Then(clientv3.OpPut(idKey(id), tenant.String()), clientv3.OpPut(tenantKey(tenant), id)).Commit()
	if err == nil && !response.Succeeded {
		return chain.Invalid(v1alpha1.ReasonKeysMissing,
			"DataStore %s does not record the ID %s for %s, so the keys belong to other data; restore this tenant's own keys", c.name, id, tenant)
	}
	return err
}

func (c *connection) Revoke(ctx context.Context, tenant types.NamespacedName) error {
	_, err := c.revoke(ctx, tenant)
	return err
}

func (c *connection) revoke(ctx context.Context, tenant types.NamespacedName) (id string, err error) {
	if id, err = c.Find(ctx, tenant); err != nil || id == "" {
		return "", err
	}
	c.writable.Delete(id)
	return id, c.do(ctx, func(ctx context.Context) error {
		numbers, err := c.users(ctx, id)
		if err != nil {
			return err
		}
		if err := c.deleteUsers(ctx, id, numbers); err != nil {
			return err
		}
		_, err = c.client.RoleDelete(ctx, User(id))
		return unless(err, rpctypes.ErrRoleNotFound)
	})
}

// Erase revokes first, so that nothing can write behind it, and drops the
// record last, so that an erasure that is cut short is finished later.
func (c *connection) Erase(ctx context.Context, tenant types.NamespacedName) error {
	id, err := c.revoke(ctx, tenant)
	if err != nil || id == "" {
		return err
	}
	return c.do(ctx, func(ctx context.Context) error {
		if _, err := c.client.Delete(ctx, Root(id), clientv3.WithPrefix()); err != nil {
			return err
		}
		_, err := c.client.Txn(ctx).Then(clientv3.OpDelete(idKey(id)), clientv3.OpDelete(tenantKey(tenant)), clientv3.OpDelete(usersKey(id))).Commit()
		return err
	})
}
