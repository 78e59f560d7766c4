package etcd

import (
	"context"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"berth.dev/berth/service/internal/store/keyrange"
)

const pageBytes = 2 << 20

// scan visits the keys under a prefix in order, as they were at a revision.
// Revision 0 is the present one. Each page has its own deadline.
func (c *connection) scan(ctx context.Context, prefix string, revision int64, visit func(*mvccpb.KeyValue) error) error {
	_, err := keyrange.Reader{Fetch: c.page, PageBytes: pageBytes}.Keys(ctx, keyrange.Under(prefix, revision), visit)
	return err
}

func (c *connection) page(ctx context.Context, request *etcdserverpb.RangeRequest, options ...grpc.CallOption) (page *etcdserverpb.RangeResponse, err error) {
	err = c.do(ctx, func(ctx context.Context) (err error) {
		page, err = clientv3.RetryKVClient(c.client).Range(ctx, request, append(options, grpc.WaitForReady(true))...)
		return rpctypes.Error(err)
	})
	return page, err
}
