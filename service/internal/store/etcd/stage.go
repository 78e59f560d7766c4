package etcd

import (
	"cmp"
	"context"
	"errors"
	"math/bits"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// By default etcd takes 128 operations and 1.5 MiB in a request. A larger value goes in a request of its own.
const (
	batchKeys  = 120
	batchBytes = 512 << 10
)

// The range of the leases that staged keys get, in seconds.
const (
	shortestLease = 64
	longestLease  = 1 << 30
)

// Put takes one key, relative to a prefix and starting with "/". Its TTL is in seconds, and 0 for no lease.
type Put func(key, value []byte, ttl int64) error

// Staging writes a generation of a tenant's data beside the one in use. A prefix has the form /<id>/<generation>.
type Staging interface {
	// Raise readies the store for a stopped tenant's next generation. From now on the tenant sees only revisions above floor.
	// Whatever a move has left of the tenant here is erased.
	Raise(ctx context.Context, id, prefix string, floor int64) error
	// Stage replaces what lies under prefix with the entries. It writes only while the store has a
	// record of the ID, so nothing is left behind a tenant that is erased meanwhile.
	Stage(ctx context.Context, id, prefix string, entries func(Put) error) error
	// Drop erases one generation.
	Drop(ctx context.Context, prefix string) error
	// Generations lists the prefixes under an ID that hold a key.
	Generations(ctx context.Context, id string) ([]string, error)
	// Rename records an ID under another name, if the store has it under the first. It refuses a name that has another ID.
	Rename(ctx context.Context, id string, from, to types.NamespacedName) error
}

func (c *connection) Generations(ctx context.Context, id string) (prefixes []string, err error) {
	root := Root(id)
	err = c.do(ctx, func(ctx context.Context) error {
		prefixes = nil
		for from, end := root, clientv3.GetPrefixRangeEnd(root); ; {
			response, err := c.client.Get(keyrange.WithoutCount(ctx), from, clientv3.WithRange(end), clientv3.WithKeysOnly(), clientv3.WithLimit(1))
			if err != nil || len(response.Kvs) == 0 {
				return err
			}
			key := string(response.Kvs[0].Key)
			from = key + "\x00"
			if generation, _, found := strings.Cut(key[len(root):], "/"); found {
				prefixes, from = append(prefixes, root+generation), clientv3.GetPrefixRangeEnd(root+generation+"/")
			}
		}
	})
	return prefixes, err
}

func (c *connection) Raise(ctx context.Context, id, prefix string, floor int64) error {
	return c.do(ctx, func(ctx context.Context) error {
		record, err := proxyrecord.Get(ctx, c.client, id)
		if err != nil {
			return err
		}
		var writes []clientv3.Op
		if record.Away != nil {
			writes, record.Away, record.Users = []clientv3.Op{clientv3.OpDelete(Root(id), clientv3.WithPrefix())}, nil, nil
		}
		present, err := record.Commit(ctx, c.client, writes...)
		if err != nil {
			return err
		}
		record.Prefix, record.Held, record.Revisions = cmp.Or(record.Prefix, prefix), false, record.Revisions.Raised(present, floor)
		_, err = proxyrecord.Put(ctx, c.client, record)
		return err
	})
}

func (c *connection) Drop(ctx context.Context, prefix string) error {
	return c.do(ctx, func(ctx context.Context) error {
		_, err := c.client.Delete(ctx, prefix+"/", clientv3.WithPrefix())
		return err
	})
}

func (c *connection) Stage(ctx context.Context, id, prefix string, entries func(Put) error) error {
	if err := c.Drop(ctx, prefix); err != nil {
		return err
	}
	b := &batch{connection: c, id: id, leases: map[int64]clientv3.LeaseID{}}
	err := entries(func(key, value []byte, ttl int64) error {
		return b.add(ctx, staged{key: prefix + string(key), value: string(value), ttl: leaseFor(ttl)})
	})
	if err != nil {
		return err
	}
	return b.flush(ctx)
}

// leaseFor rounds a TTL up to one of four steps in each doubling, so that a copy takes at most a hundred leases.
func leaseFor(ttl int64) int64 {
	if ttl <= 0 {
		return 0
	}
	ttl = min(max(ttl, shortestLease), longestLease)
	step := int64(1) << (bits.Len64(uint64(ttl)) - 3)
	return (ttl + step - 1) / step * step
}

type staged struct {
	key, value string
	ttl        int64
}

// batch gathers the keys of one transaction.
type batch struct {
	*connection
	id     string
	leases map[int64]clientv3.LeaseID
	keys   []staged
	bytes  int
}

func (b *batch) add(ctx context.Context, entry staged) error {
	size := len(entry.key) + len(entry.value)
	if len(b.keys) == batchKeys || b.bytes+size > batchBytes {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.keys, b.bytes = append(b.keys, entry), b.bytes+size
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	if len(b.keys) == 0 {
		return nil
	}
	err := b.do(ctx, func(ctx context.Context) error {
		err := b.commit(ctx)
		// A short lease can end before a long copy does.
		if errors.Is(err, rpctypes.ErrLeaseNotFound) {
			clear(b.leases)
			err = b.commit(ctx)
		}
		return err
	})
	b.keys, b.bytes = b.keys[:0], 0
	return err
}

func (b *batch) commit(ctx context.Context) error {
	puts := make([]clientv3.Op, len(b.keys))
	for i, entry := range b.keys {
		if entry.ttl != 0 && b.leases[entry.ttl] == clientv3.NoLease {
			lease, err := b.client.Grant(ctx, entry.ttl)
			if err != nil {
				return err
			}
			b.leases[entry.ttl] = lease.ID
		}
		puts[i] = clientv3.OpPut(entry.key, entry.value, clientv3.WithLease(b.leases[entry.ttl]))
	}
	response, err := b.client.Txn(ctx).If(clientv3.Compare(clientv3.CreateRevision(idKey(b.id)), ">", 0)).Then(puts...).Commit()
	switch {
	case errors.Is(err, rpctypes.ErrNoSpace):
		return chain.Invalid(v1alpha1.ReasonNoRoom, "DataStore %s is full; restore into another, named in spec.dataStoreName", b.name)
	case err == nil && !response.Succeeded:
		return chain.Transient(v1alpha1.ReasonTenantNotFound, "DataStore %s no longer has a record of the ID %s", b.name, b.id)
	default:
		return err
	}
}
