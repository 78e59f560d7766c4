package etcd

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"go.etcd.io/etcd/api/v3/authpb"
	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/keyrange"
)

// Quotas measures and limits what tenants keep in a store.
type Quotas interface {
	// Measure moves a tally on, and calls report with each new total, until ctx ends or the store fails.
	// It reads all of the tenant's data once, and from then on only its changes.
	Measure(ctx context.Context, scope Scope, tally *Tally, report func()) error
	// SetWritable lets a tenant's role write, or only read.
	SetWritable(ctx context.Context, id string, writable bool) error
}

// Scope is the keys that are measured.
type Scope struct {
	ID string
	// Kept are the prefixes under the ID that are left out.
	Kept []string
}

// sizeOf is 0 for a key that is left out.
func (s Scope) sizeOf(kv *mvccpb.KeyValue) int64 {
	if slices.ContainsFunc(s.Kept, func(prefix string) bool { return bytes.HasPrefix(kv.Key, []byte(prefix+"/")) }) {
		return 0
	}
	return keyrange.Size(kv)
}

// Tally is the size of a tenant's keys and values at a revision. The zero value has yet to be counted.
type Tally struct {
	Bytes, Revision int64
}

// maxCounts bounds the whole reads that run at once, as after a restart of the operator.
const maxCounts = 4

var counts = make(chan struct{}, maxCounts)

func (c *connection) Measure(ctx context.Context, scope Scope, tally *Tally, report func()) error {
	if tally.Revision == 0 {
		revision, err := c.revision(ctx, scope.ID)
		if err != nil {
			return err
		}
		if err := c.count(ctx, scope, revision, tally); err != nil {
			return err
		}
		report()
	}
	err := c.followSize(ctx, scope, tally, report)
	if errors.Is(err, keyrange.ErrHistory) {
		tally.Revision = 0
	}
	return err
}

func (c *connection) revision(ctx context.Context, id string) (revision int64, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		response, err := c.client.Get(ctx, Root(id), clientv3.WithCountOnly())
		if err == nil {
			revision = response.Header.Revision
		}
		return err
	})
	return revision, err
}

func (c *connection) count(ctx context.Context, scope Scope, revision int64, tally *Tally) error {
	select {
	case counts <- struct{}{}:
		defer func() { <-counts }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var total int64
	err := c.scan(ctx, Root(scope.ID), revision, func(kv *mvccpb.KeyValue) error {
		total += scope.sizeOf(kv)
		return nil
	})
	if err == nil {
		*tally = Tally{Bytes: total, Revision: revision}
	}
	return err
}

func (c *connection) followSize(ctx context.Context, scope Scope, tally *Tally, report func()) error {
	request := keyrange.After(Root(scope.ID), tally.Revision)
	request.PrevKv = true
	next := *tally
	return keyrange.Watcher{Conn: c.client.ActiveConnection()}.Watch(ctx, func(response *etcdserverpb.WatchResponse) error {
		err := next.add(scope, response)
		if err == nil && !response.Fragment {
			*tally = next
			report()
		}
		return err
	}, request)
}

func (t *Tally) add(scope Scope, response *etcdserverpb.WatchResponse) error {
	if len(response.Events) == 0 && !response.Created {
		t.Revision = max(t.Revision, response.Header.Revision)
	}
	for _, event := range response.Events {
		put := event.Type == clientv3.EventTypePut
		if event.PrevKv != nil {
			t.Bytes -= scope.sizeOf(event.PrevKv)
		} else if !put || event.Kv.CreateRevision != event.Kv.ModRevision {
			return keyrange.ErrHistory
		}
		if put {
			t.Bytes += scope.sizeOf(event.Kv)
		}
		t.Revision = event.Kv.ModRevision
	}
	return nil
}

// SetWritable remembers its answer, so that a tenant within its quota costs the store one call.
func (c *connection) SetWritable(ctx context.Context, id string, writable bool) error {
	if known, _ := c.writable.Load(id); known == writable {
		return nil
	}
	c.writable.Delete(id)
	wanted := clientv3.PermRead
	if writable {
		wanted = clientv3.PermReadWrite
	}
	err := c.do(ctx, func(ctx context.Context) error {
		role, err := c.client.RoleGet(ctx, User(id))
		if err != nil || slices.ContainsFunc(role.Perm, func(p *authpb.Permission) bool { return string(p.Key) == Root(id) && p.PermType == wanted }) {
			return err
		}
		// A grant on the same range replaces the one before.
		_, err = c.client.RoleGrantPermission(ctx, User(id), Root(id), clientv3.GetPrefixRangeEnd(Root(id)), clientv3.PermissionType(wanted))
		return err
	})
	if err == nil {
		c.writable.Store(id, writable)
	}
	return err
}
