package etcd

import (
	"cmp"
	"context"
	"slices"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

const tenantsPrefix = "berth/v1/tenants/"

func idKey(id string) string                       { return "berth/v1/ids/" + id }
func tenantKey(tenant types.NamespacedName) string { return tenantsPrefix + tenant.String() }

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

func (c *connection) Remove(ctx context.Context, key string) error {
	return c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.Get(ctx, key)
		if err == nil && len(response.Kvs) > 0 {
			_, err = c.client.Delete(ctx, key)
		}
		return err
	})
}

func (c *connection) Claim(ctx context.Context, tenant types.NamespacedName, id string) error {
	if recorded, err := c.Find(ctx, tenant); err != nil || recorded == id {
		return err
	}
	return c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.Txn(ctx).If(
			clientv3.Compare(clientv3.CreateRevision(idKey(id)), "=", 0),
			clientv3.Compare(clientv3.CreateRevision(tenantKey(tenant)), "=", 0),
		).Then(clientv3.OpPut(idKey(id), tenant.String()), clientv3.OpPut(tenantKey(tenant), id)).Commit()
		if err == nil && !response.Succeeded {
			return chain.Invalid(v1alpha1.ReasonKeysMissing,
				"DataStore %s does not record the ID %s for %s, so the keys belong to other data; restore this tenant's own keys", c.name, id, tenant)
		}
		return err
	})
}

func (c *connection) Admit(ctx context.Context, id string, terms Terms) error {
	var users []string
	for _, number := range terms.Users {
		users = append(users, NumberedUser(id, number))
	}
	return c.do(ctx, func(ctx context.Context) error {
		record, err := c.served(ctx, id)
		if err != nil || slices.Equal(record.Users, users) && record.Prefix == terms.Prefix && record.Quota == terms.Quota && record.Stopped == terms.Stopped {
			return err
		}
		if !slices.Contains(users, User(id)) {
			if err := c.removeDirectUser(ctx, User(id)); err != nil {
				return err
			}
		}
		record.Users, record.Prefix, record.Quota, record.Stopped = users, terms.Prefix, terms.Quota, terms.Stopped
		_, err = proxyrecord.Put(ctx, c.client, record)
		return err
	})
}

// served returns a tenant's record, which need not exist, unless what this store has of the tenant is only a copy.
func (c *connection) served(ctx context.Context, id string) (proxyrecord.Record, error) {
	record, err := proxyrecord.Get(ctx, c.client, id)
	if err == nil && record.Away != nil {
		err = chain.Transient(v1alpha1.ReasonMoving, "the tenant has moved from DataStore %s to the store behind %s", c.name, record.Away.Proxy)
	}
	return record, err
}

func (c *connection) Revoke(ctx context.Context, tenant types.NamespacedName) error {
	_, err := c.revoke(ctx, tenant)
	return err
}

// revoke keeps the record, since the tenant's revisions depend on it.
func (c *connection) revoke(ctx context.Context, tenant types.NamespacedName) (id string, err error) {
	if id, err = c.Find(ctx, tenant); err != nil || id == "" {
		return "", err
	}
	return id, c.do(ctx, func(ctx context.Context) error {
		record, err := proxyrecord.Get(ctx, c.client, id)
		if err == nil && len(record.Users) > 0 {
			record.Users = nil
			_, err = proxyrecord.Put(ctx, c.client, record)
		}
		return cmp.Or(err, c.removeDirectUser(ctx, User(id)))
	})
}

// Erase revokes first, so that nothing can write behind it, and drops the
// records last, so that an erasure that is cut short is finished later.
func (c *connection) Erase(ctx context.Context, tenant types.NamespacedName) error {
	id, err := c.revoke(ctx, tenant)
	if err != nil || id == "" {
		return err
	}
	return c.do(ctx, func(ctx context.Context) error {
		if _, err := c.client.Delete(ctx, Root(id), clientv3.WithPrefix()); err != nil {
			return err
		}
		_, err := c.client.Txn(ctx).Then(clientv3.OpDelete(idKey(id)), clientv3.OpDelete(tenantKey(tenant)), clientv3.OpDelete(proxyrecord.KeyPrefix+id)).Commit()
		return err
	})
}
