package etcd

import (
	"context"
	"strings"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"

	"berth.dev/berth/service/internal/store/keyrange"
)

// Changes tells which of a tenant's keys change.
type Changes interface {
	// Follow calls changed with each key below prefix that changes, but for Leases, until ctx ends or the store fails.
	// Each key is given without prefix. The first call has an empty one: any key may have changed until then, and each later change is told.
	Follow(ctx context.Context, prefix string, changed func(key string)) error
}

// Follow skips the Leases because they are all that an idle tenant writes.
func (c *connection) Follow(ctx context.Context, prefix string, changed func(key string)) error {
	all, leases := prefix+"/", prefix+"/leases/"
	ranges := []*etcdserverpb.WatchCreateRequest{
		{Key: []byte(all), RangeEnd: []byte(leases)},
		{Key: []byte(clientv3.GetPrefixRangeEnd(leases)), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(all))},
	}
	pending := len(ranges)
	return keyrange.Watcher{Conn: c.client.ActiveConnection()}.Watch(ctx, func(response *etcdserverpb.WatchResponse) error {
		if response.Created {
			if pending--; pending == 0 {
				changed("")
			}
		}
		for _, event := range response.Events {
			changed(strings.TrimPrefix(string(event.Kv.Key), all))
		}
		return nil
	}, ranges...)
}
