package storeproxy

import (
	"context"
	"errors"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"berth.dev/berth/service/internal/store/keyrange"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

const (
	pageBytes = 512 << 10
	// windowBytes is how much one stream may have on its way.
	windowBytes = 512 << 10
)

// errStale says that nothing was done, because the tenant's record has changed.
var errStale = errors.New("the tenant's record has changed")

// store makes the calls to etcd. Its errors are gRPC's, so a client gets just what etcd would have told it.
type store struct{ *clientv3.Client }

func (s store) reader() keyrange.Reader {
	return keyrange.Reader{PageBytes: pageBytes, Fetch: func(ctx context.Context, page *pb.RangeRequest, options ...grpc.CallOption) (*pb.RangeResponse, error) {
		return clientv3.RetryKVClient(s.Client).Range(ctx, page, append(options, grpc.WaitForReady(true))...)
	}}
}

func (s store) watcher() keyrange.Watcher { return keyrange.Watcher{Conn: s.ActiveConnection()} }

func (s store) status(ctx context.Context) (*pb.StatusResponse, error) {
	return pb.NewMaintenanceClient(s.ActiveConnection()).Status(ctx, &pb.StatusRequest{}, grpc.WaitForReady(true))
}

// txn runs a transaction if the store still has this record, and otherwise returns errStale.
func (s store) txn(ctx context.Context, record proxyrecord.Record, txn *pb.TxnRequest, options ...grpc.CallOption) (*pb.TxnResponse, error) {
	key := []byte(record.Key())
	txn.Compare, txn.Failure = append(txn.Compare, changedAt(key, record.Revision)), append(txn.Failure, rangeOp(&pb.RangeRequest{Key: key, KeysOnly: true}))
	options = append(options, grpc.WaitForReady(true))
	for {
		response, err := pb.NewKVClient(s.ActiveConnection()).Txn(ctx, txn, options...)
		// When any of its users changes, etcd refuses the requests in flight before it applies them.
		if errors.Is(err, rpctypes.ErrGRPCAuthOldRevision) {
			continue
		} else if err != nil || response.Succeeded {
			return response, err
		}
		last := len(response.Responses) - 1
		if found := response.Responses[last].GetResponseRange().Kvs; len(found) == 0 || found[0].ModRevision != record.Revision {
			return nil, errStale
		}
		response.Responses = response.Responses[:last]
		return response, nil
	}
}

// read returns keys as they are stored.
func (s store) read(ctx context.Context, record proxyrecord.Record, request *pb.RangeRequest, options ...grpc.CallOption) (*pb.RangeResponse, error) {
	response, err := s.txn(ctx, record, &pb.TxnRequest{Success: []*pb.RequestOp{rangeOp(request)}}, options...)
	if err != nil {
		return nil, err
	}
	found := response.Responses[0].GetResponseRange()
	found.Header = response.Header
	return found, nil
}

func changedAt(key []byte, revision int64) *pb.Compare {
	return &pb.Compare{Key: key, Target: pb.Compare_MOD, Result: pb.Compare_EQUAL, TargetUnion: &pb.Compare_ModRevision{ModRevision: revision}}
}

func rangeOp(request *pb.RangeRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: request}}
}
