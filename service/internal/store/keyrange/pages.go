// Package keyrange reads and watches a range of etcd's keys, in memory that does not grow with the range.
package keyrange

import (
	"context"
	"strings"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	// maxMessageBytes is more than the largest value that an API server stores.
	maxMessageBytes = 16 << 20
	firstPageKeys   = 16
	maxPageKeys     = 2000
)

// Fetch reads one page.
type Fetch func(context.Context, *pb.RangeRequest, ...grpc.CallOption) (*pb.RangeResponse, error)

// Reader reads a range page by page.
type Reader struct {
	Fetch Fetch
	// PageBytes is the size at which a page aims. One of several keys and eight times that size is refused unread.
	PageBytes int64
}

// Under returns the request for the keys under a prefix. Revision 0 is the present one.
func Under(prefix string, revision int64) *pb.RangeRequest {
	return &pb.RangeRequest{Key: []byte(prefix), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(prefix)), Revision: revision}
}

// Size is the bytes of a key and its value.
func Size(kv *mvccpb.KeyValue) int64 { return int64(len(kv.Key) + len(kv.Value)) }

// Keys visits each key of a range in order, and returns the revision at which it read them.
func (r Reader) Keys(ctx context.Context, whole *pb.RangeRequest, visit func(*mvccpb.KeyValue) error) (revision int64, err error) {
	revision = whole.Revision
	err = r.Pages(WithoutCount(ctx), whole, func(page *pb.RangeResponse) error {
		if revision == 0 {
			revision = page.Header.Revision
		}
		for _, kv := range page.Kvs {
			if err := visit(kv); err != nil {
				return err
			}
		}
		return nil
	})
	return revision, err
}

// Pages visits the pages of a range in order, all at one revision, up to the request's limit. There is always at least one.
func (r Reader) Pages(ctx context.Context, whole *pb.RangeRequest, visit func(*pb.RangeResponse) error) error {
	request := &pb.RangeRequest{Key: whole.Key, RangeEnd: whole.RangeEnd, Revision: whole.Revision, KeysOnly: whole.KeysOnly, Limit: firstPageKeys}
	uncounted := WithoutCount(ctx)
	for read := int64(0); ; {
		if whole.Limit > 0 {
			request.Limit = min(request.Limit, whole.Limit-read)
		}
		page, err := r.page(ctx, request)
		if err != nil {
			return err
		}
		var size int64
		for _, kv := range page.Kvs {
			size += Size(kv)
		}
		read += int64(len(page.Kvs))
		if err := visit(page); err != nil || !page.More || size == 0 || read == whole.Limit {
			return err
		}
		if ctx = uncounted; request.Revision == 0 {
			request.Revision = page.Header.Revision
		}
		request.Key = []byte(string(page.Kvs[len(page.Kvs)-1].Key) + "\x00")
		request.Limit = max(min(request.Limit*r.PageBytes/size, request.Limit*4, maxPageKeys), 1)
	}
}

// page lowers the request's limit until the answer fits.
func (r Reader) page(ctx context.Context, request *pb.RangeRequest) (*pb.RangeResponse, error) {
	for ; request.Limit > 1; request.Limit = max(request.Limit/8, 1) {
		page, err := r.Fetch(ctx, request, grpc.MaxCallRecvMsgSize(int(8*r.PageBytes)))
		if status.Code(err) != codes.ResourceExhausted || !strings.Contains(err.Error(), "larger than max") {
			return page, err
		}
	}
	return r.Fetch(ctx, request, grpc.MaxCallRecvMsgSize(maxMessageBytes))
}

const noCountHeader = "berth-no-count"

// WithoutCount marks reads whose caller has no use for the number of keys that a limit leaves out. In PostgreSQL that takes a query of its own.
func WithoutCount(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, noCountHeader, "true")
}

// CountWanted tells a server whether a read came without that mark.
func CountWanted(ctx context.Context) bool {
	return len(metadata.ValueFromIncomingContext(ctx, noCountHeader)) == 0
}
