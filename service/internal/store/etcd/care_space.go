package etcd

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

// maintenanceTimeout is for a call that goes through a member's whole file.
const maintenanceTimeout = 10 * time.Minute

// pins are the revisions that running snapshots read.
type pins struct {
	mutex     sync.Mutex
	revisions []int64
}

// pin keeps Compact from dropping a revision, until release is called.
func (c *connection) pin(revision int64) (release func()) {
	p := &c.pins
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.revisions = append(p.revisions, revision)
	return sync.OnceFunc(func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		i := slices.Index(p.revisions, revision)
		p.revisions = slices.Delete(p.revisions, i, i+1)
	})
}

// limit returns the lowest of revision and those that are pinned.
func (p *pins) limit(revision int64) int64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Min(append([]int64{revision}, p.revisions...))
}

func (c *connection) Compact(ctx context.Context, revision int64, force bool) error {
	if !force {
		revision = c.pins.limit(revision)
	}
	ctx, cancel := context.WithTimeout(ctx, maintenanceTimeout)
	defer cancel()
	if _, err := c.client.Compact(ctx, revision, clientv3.WithCompactPhysical()); unless(err, rpctypes.ErrCompacted) != nil {
		return chain.Transient(v1alpha1.ReasonDataStoreUnavailable, "DataStore %s cannot be compacted: %w", c.name, err)
	}
	return nil
}

func (c *connection) Defragment(ctx context.Context, endpoint string) error {
	ctx, cancel := context.WithTimeout(ctx, maintenanceTimeout)
	defer cancel()
	member, err := Dial([]string{endpoint}, c.tls)
	if err != nil {
		return err
	}
	defer func() { _ = member.Close() }()
	if _, err := maintenance(member).Defragment(ctx, &etcdserverpb.DefragmentRequest{}); err != nil {
		return chain.Transient(v1alpha1.ReasonDataStoreUnavailable,
			"the member %s of DataStore %s cannot be defragmented (%w); check that its volume has room", endpoint, c.name, rpctypes.Error(err))
	}
	return nil
}

// Disarm leaves any other alarm, such as that of corrupt data, as it is.
func (c *connection) Disarm(ctx context.Context) error {
	return c.do(ctx, func(ctx context.Context) error {
		list, err := c.client.AlarmList(ctx)
		if err != nil {
			return err
		}
		for _, alarm := range list.Alarms {
			if alarm.Alarm != etcdserverpb.AlarmType_NOSPACE {
				continue
			}
			if _, err := c.client.AlarmDisarm(ctx, (*clientv3.AlarmMember)(alarm)); err != nil {
				return err
			}
		}
		return nil
	})
}
