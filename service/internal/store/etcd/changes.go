package etcd

import (
	"context"
	"errors"
	"strings"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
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
	return c.watch(ctx, ranges, func(response *etcdserverpb.WatchResponse) error {
		if response.Created {
			if pending--; pending == 0 {
				changed("")
			}
		}
		for _, event := range response.Events {
			changed(strings.TrimPrefix(string(event.Kv.Key), all))
		}
		return nil
	})
}

var errHistory = errors.New("the store no longer has the changes that were asked for")

// watch uses the bare stream, since the client would gather a whole backlog of changes in memory.
func (c *connection) watch(ctx context.Context, ranges []*etcdserverpb.WatchCreateRequest, handle func(*etcdserverpb.WatchResponse) error) error {
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	stream, err := etcdserverpb.NewWatchClient(c.client.ActiveConnection()).Watch(ctx, grpc.WaitForReady(true), grpc.MaxCallRecvMsgSize(2*maxMessageBytes))
	for _, request := range ranges {
		if request.Fragment = true; err == nil {
			err = stream.Send(&etcdserverpb.WatchRequest{RequestUnion: &etcdserverpb.WatchRequest_CreateRequest{CreateRequest: request}})
		}
	}
	for err == nil {
		var response *etcdserverpb.WatchResponse
		if response, err = stream.Recv(); err != nil {
			break
		} else if response.Canceled || response.CompactRevision != 0 {
			return errHistory
		}
		err = handle(response)
	}
	return err
}
