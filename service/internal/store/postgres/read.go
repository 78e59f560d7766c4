package postgres

import (
	"cmp"
	"context"

	kine "github.com/k3s-io/kine/pkg/server"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"berth.dev/berth/service/internal/store/keyrange"
)

// maxPageKeys bounds one query of a range.
const maxPageKeys = 2000

type kvServer struct {
	pb.UnimplementedKVServer
	*Database
}

func (s kvServer) Range(ctx context.Context, request *pb.RangeRequest) (*pb.RangeResponse, error) {
	response, err := s.Txn(ctx, &pb.TxnRequest{Success: []*pb.RequestOp{{Request: &pb.RequestOp_RequestRange{RequestRange: request}}}})
	if err != nil {
		return nil, err
	}
	return response.Responses[0].GetResponseRange(), nil
}

// read answers a request as of the revision present. With a limit, it may stop early at the size of a page, and then says that there is more.
func (d *Database) read(ctx context.Context, request *pb.RangeRequest, present int64) (*pb.RangeResponse, error) {
	names, err := spanOf(request.Key, request.RangeEnd)
	if err != nil {
		return nil, err
	} else if request.Revision > present {
		return nil, rpctypes.ErrGRPCFutureRev
	}
	response, revision := &pb.RangeResponse{Header: d.header(present)}, cmp.Or(max(request.Revision, 0), present)
	for rest, more := names, !request.CountOnly; more; more = response.More && request.Limit <= 0 {
		limit := min(cmp.Or(max(request.Limit, 0), maxPageKeys), maxPageKeys)
		batch, err := d.log.List(ctx, rest.start, rest.end, limit+1, revision, false, request.KeysOnly)
		if err != nil {
			return nil, err
		}
		size := 0
		for _, event := range batch.Events[:min(int64(len(batch.Events)), limit)] {
			response.Kvs, size, rest.start = append(response.Kvs, keyValue(event.KV)), size+len(event.KV.Value), event.KV.Key+"\x01"
		}
		response.More = int64(len(batch.Events)) > limit || size >= pageBytes && len(request.RangeEnd) > 0
	}
	response.Count = int64(len(response.Kvs))
	if request.CountOnly || response.More && keyrange.CountWanted(ctx) {
		_, response.Count, err = d.log.Count(ctx, names.start, names.end, revision)
		response.More = response.More && response.Count > int64(len(response.Kvs))
	}
	return response, err
}

func keyValue(kv *kine.KeyValue) *mvccpb.KeyValue {
	if kv == nil {
		return nil
	}
	return &mvccpb.KeyValue{Key: keyOf(kv.Key), Value: kv.Value, CreateRevision: kv.CreateRevision, ModRevision: kv.ModRevision, Lease: kv.Lease}
}
