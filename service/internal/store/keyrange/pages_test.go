package keyrange

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 200) }

// simulate answers as etcd and gRPC would, from a store whose revision rises with each call.
func simulate(t *rapid.T, all []*mvccpb.KeyValue) Fetch {
	var revision, first int64
	return func(_ context.Context, request *pb.RangeRequest, options ...grpc.CallOption) (*pb.RangeResponse, error) {
		if revision++; request.Revision != first {
			t.Fatalf("a page is read at %d, and the first was at %d", request.Revision, first)
		}
		page, size := &pb.RangeResponse{Header: &pb.ResponseHeader{Revision: revision}}, int64(0)
		for _, kv := range all {
			if string(kv.Key) < string(request.Key) {
				continue
			} else if page.More = int64(len(page.Kvs)) == request.Limit; page.More {
				break
			}
			page.Kvs, size = append(page.Kvs, kv), size+Size(kv)
		}
		if size > int64(options[0].(grpc.MaxRecvMsgSizeCallOption).MaxRecvMsgSize) {
			return nil, status.Error(codes.ResourceExhausted, "grpc: received message larger than max")
		} else if first == 0 {
			first = revision
		}
		return page, nil
	}
}

func TestEachKeyIsReadOnceAtOneRevision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []*mvccpb.KeyValue
		var want, got []string
		whole := Under("/", 0)
		whole.Limit = rapid.Int64Range(0, 200).Draw(t, "limit")
		for i, size := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 10, 10, 10, 2000}), 0, 200).Draw(t, "sizes") {
			all = append(all, &mvccpb.KeyValue{Key: fmt.Appendf(nil, "/%03d", i), Value: make([]byte, size)})
			if whole.Limit == 0 || int64(i) < whole.Limit {
				want = append(want, string(all[i].Key))
			}
		}
		_, err := Reader{Fetch: simulate(t, all), PageBytes: 100}.Keys(context.Background(), whole, func(kv *mvccpb.KeyValue) error {
			got = append(got, string(kv.Key))
			return nil
		})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v (-want +got):\n%s", err, diff)
		}
	})
}
