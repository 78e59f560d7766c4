package storeproxy

import (
	"bytes"
	"context"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"berth.dev/berth/service/internal/store/proxyrecord"
)

var errShape = status.Error(codes.Unimplemented,
	"the store's proxy takes only an API server's transactions, which compare the revision of one key, and then put or delete that key or else get it")

// write puts or deletes a key, if that last changed at a revision.
type write struct {
	key []byte
	// expected is 0 for a key that must not exist.
	expected int64
	deletes  bool
	value    []byte
	// ttl is in seconds, and 0 for a key that stays.
	ttl int64
	// orGet asks for the key if its revision is another.
	orGet bool
}

func parseWrite(txn *pb.TxnRequest) (write, error) {
	if len(txn.Compare) != 1 || len(txn.Success) != 1 || len(txn.Failure) > 1 {
		return write{}, errShape
	}
	compare, put, remove := txn.Compare[0], txn.Success[0].GetRequestPut(), txn.Success[0].GetRequestDeleteRange()
	w := write{key: compare.Key, expected: compare.GetModRevision(), deletes: remove != nil, orGet: len(txn.Failure) > 0}
	w.value, w.ttl = put.GetValue(), put.GetLease()
	only := func(key, end []byte) bool { return len(key) > 0 && bytes.Equal(key, w.key) && len(end) == 0 }
	_, _, copied := proxyrecord.Original(w.value)
	switch {
	case compare.Target != pb.Compare_MOD, compare.Result != pb.Compare_EQUAL, len(compare.RangeEnd) > 0, w.expected < 0,
		!only(put.GetKey(), nil) && !only(remove.GetKey(), remove.GetRangeEnd()),
		put.GetPrevKv(), put.GetIgnoreValue(), put.GetIgnoreLease(), remove.GetPrevKv(),
		w.orGet && !only(txn.Failure[0].GetRequestRange().GetKey(), txn.Failure[0].GetRequestRange().GetRangeEnd()):
		return write{}, errShape
	case copied:
		return write{}, status.Error(codes.InvalidArgument, "the value begins like one that a move has copied, which only Berth may store")
	default:
		return w, checkTTL(w.ttl)
	}
}

// serveTxn takes one request and gives one answer. It handles a stream so that it can choose when to read the request.
func (p *Proxy) serveTxn(_ any, client grpc.ServerStream) error {
	ctx, txn := client.Context(), &pb.TxnRequest{}
	release, err := p.intake.take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := client.RecvMsg(txn); err != nil {
		return err
	}
	w, err := parseWrite(txn)
	if err != nil {
		return err
	} else if len(w.key)+len(w.value) < largeBytes {
		release()
	}
	response, err := route(ctx, p,
		func(t *tenant) (*pb.TxnResponse, error) { return p.writeHere(ctx, t, w) },
		func(ctx context.Context, conn *grpc.ClientConn) (*pb.TxnResponse, error) {
			return pb.NewKVClient(conn).Txn(ctx, txn, grpc.WaitForReady(true))
		})
	if err != nil {
		return err
	}
	return client.SendMsg(response)
}

func (p *Proxy) writeHere(ctx context.Context, t *tenant, w write) (*pb.TxnResponse, error) {
	if err := t.confine(w.key, nil); err != nil {
		return nil, p.refuse(ctx, t, err)
	}
	// What a write takes of its tenant's share and quota is given back once the meter has counted it, or it has failed.
	var written int64
	var taken []func()
	defer func() { t.meter.whenCounted(written, taken...) }()

	fits := w.deletes
	if !w.deletes {
		release, err := t.share.take(ctx, t.lifetime, isSmallLease(t.Prefix, w.key, w.value), len(w.key)+len(w.value))
		if err != nil {
			return nil, err
		}
		taken = append(taken, release)
		if release, fits, err = t.quota.takePlainly(ctx, t, w); err != nil {
			return nil, err
		}
		taken = append(taken, release)
	}

	var expected int64
	if w.expected > 0 {
		expected, _ = t.Revisions.Stored(w.expected)
	}
	// A key that a move has copied has the tenant's revision in its value.
	if copied := w.expected > 0 && w.expected <= t.Revisions.Base; copied || !fits {
		found, err := p.store.read(ctx, t.Record, &pb.RangeRequest{Key: w.key})
		if err != nil {
			return nil, err
		}
		var old *mvccpb.KeyValue
		if len(found.Kvs) > 0 {
			old, expected = found.Kvs[0], found.Kvs[0].ModRevision
		}
		if t.translate(old); old.GetModRevision() != w.expected {
			return w.conflict(t.header(found.Header), found.Kvs), nil
		}
		if !fits {
			release, err := t.quota.takeExactly(ctx, t, w, old)
			if err != nil {
				return nil, err
			}
			taken = append(taken, release)
		}
	}

	response, written, err := p.commit(ctx, t, w, expected)
	return response, err
}

// commit also returns the store's revision of the write, or 0 if there was none.
func (p *Proxy) commit(ctx context.Context, t *tenant, w write, expected int64) (*pb.TxnResponse, int64, error) {
	operation := &pb.RequestOp{Request: &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: &pb.DeleteRangeRequest{Key: w.key}}}
	if !w.deletes {
		lease, err := t.leases.get(ctx, p.store, w.ttl)
		if err != nil {
			return nil, 0, err
		}
		operation.Request = &pb.RequestOp_RequestPut{RequestPut: &pb.PutRequest{Key: w.key, Value: w.value, Lease: lease}}
	}
	txn := &pb.TxnRequest{Compare: []*pb.Compare{changedAt(w.key, expected)}, Success: []*pb.RequestOp{operation}}
	if w.orGet {
		txn.Failure = []*pb.RequestOp{rangeOp(&pb.RangeRequest{Key: w.key})}
	}
	response, err := p.store.txn(ctx, t.Record, txn)
	if err != nil {
		return nil, 0, err
	}
	header := t.header(response.Header)
	if !response.Succeeded {
		var found []*mvccpb.KeyValue
		if w.orGet {
			found = response.Responses[0].GetResponseRange().Kvs
		}
		t.translate(found...)
		return w.conflict(header, found), 0, nil
	}
	written := response.Header.Revision
	if response.Header = header; !w.deletes {
		response.Responses[0].GetResponsePut().Header = header
	} else if deleted := response.Responses[0].GetResponseDeleteRange(); deleted.Deleted > 0 {
		deleted.Header = header
	} else {
		deleted.Header, written = header, 0
	}
	return response, written, nil
}

// conflict is the answer if the key has another revision than was expected.
func (w write) conflict(header *pb.ResponseHeader, found []*mvccpb.KeyValue) *pb.TxnResponse {
	response := &pb.TxnResponse{Header: header}
	if w.orGet {
		current := &pb.RangeResponse{Header: header, Kvs: found, Count: int64(len(found))}
		response.Responses = []*pb.ResponseOp{{Response: &pb.ResponseOp_ResponseRange{ResponseRange: current}}}
	}
	return response
}
