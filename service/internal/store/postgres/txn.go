package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var errShape = status.Error(codes.Unimplemented, "on PostgreSQL a transaction compares single keys for equality or presence, and holds no other transaction")

// head is a name's newest row. It is zero for a name that has none.
type head struct {
	id, created, lease int64
	live               bool
	// value is read only where a transaction compares it.
	value []byte
}

// headsSQL gives one row even for no name, since each has the store's revision.
const headsSQL = `SELECT (SELECT max(id) FROM kine), coalesce(wanted.name, ''), coalesce(id, 0), coalesce(create_revision, 0), coalesce(lease, 0),
		coalesce(deleted = 0, false), CASE WHEN wanted.name = ANY ($2::text[]) THEN value END
	FROM (SELECT) AS always LEFT JOIN unnest($1::text[]) AS wanted (name) ON true
	LEFT JOIN LATERAL (SELECT * FROM kine WHERE name = wanted.name COLLATE "C" ORDER BY id DESC LIMIT 1) AS newest ON true`

// state is what transactions are decided on.
type state struct {
	revision int64
	heads    map[string]head
}

type rows interface {
	Next() bool
	Scan(...any) error
	Err() error
}

func (s *state) scan(found rows) error {
	for s.heads = map[string]head{}; found.Next(); {
		var name string
		var h head
		if err := found.Scan(&s.revision, &name, &h.id, &h.created, &h.lease, &h.live, &h.value); err != nil {
			return err
		}
		s.heads[name] = h
	}
	return found.Err()
}

// txn is a request with the names that it depends on.
type txn struct {
	*pb.TxnRequest
	names, valued []string
	writes        bool
	// erases is the range that the transaction deletes if it succeeds.
	erases *span
}

func parse(request *pb.TxnRequest) (t txn, err error) {
	t.TxnRequest = request
	var keys [][]byte
	for _, c := range request.Compare {
		if keys = append(keys, c.Key); len(c.RangeEnd) > 0 || !slices.Contains([]pb.Compare_CompareResult{pb.Compare_EQUAL, pb.Compare_GREATER}, c.Result) {
			return t, errShape
		} else if c.Target == pb.Compare_VALUE {
			t.valued = append(t.valued, string(c.Key))
		}
	}
	for i, op := range slices.Concat(request.Success, request.Failure) {
		switch put, remove := op.GetRequestPut(), op.GetRequestDeleteRange(); {
		case op.GetRequestRange() != nil:
			continue
		case put != nil:
			keys = append(keys, put.Key)
		case remove != nil && len(remove.RangeEnd) == 0:
			keys = append(keys, remove.Key)
		case remove != nil && i < len(request.Success) && t.erases == nil:
			names, err := spanOf(remove.Key, remove.RangeEnd)
			if t.erases = &names; err != nil {
				return t, err
			}
		default:
			return t, errShape
		}
		t.writes = true
	}
	for _, key := range keys {
		name, err := nameOf(key)
		if t.names = append(t.names, name); err != nil {
			return t, err
		}
	}
	return t, nil
}

// decide returns the operations of the branch that is taken.
func (t txn) decide(s state) (operations []*pb.RequestOp, succeeded bool) {
	for i, c := range t.Compare {
		h := s.heads[t.names[i]]
		if !h.live {
			h = head{}
		}
		order := -1
		switch {
		case c.Target == pb.Compare_MOD:
			order = cmp.Compare(h.id, c.GetModRevision())
		case c.Target == pb.Compare_CREATE:
			order = cmp.Compare(h.created, c.GetCreateRevision())
		case c.Target == pb.Compare_VALUE && h.live:
			order = bytes.Compare(h.value, c.GetValue())
		}
		if order < 0 || (order == 0) != (c.Result == pb.Compare_EQUAL) {
			return t.Failure, false
		}
	}
	return t.Success, true
}

// outcome is a transaction that has been decided, and whose writes are stored.
type outcome struct {
	succeeded bool
	revision  int64
	deleted   int64
}

func (s kvServer) Txn(ctx context.Context, request *pb.TxnRequest) (*pb.TxnResponse, error) {
	t, err := parse(request)
	if err := cmp.Or(err, s.await(ctx)); err != nil {
		return nil, err
	}
	decide := s.decideRead
	if t.writes {
		decide = s.write
	}
	o, err := decide(ctx, t)
	if err != nil {
		return nil, forClient(ctx, err)
	}
	response, operations := &pb.TxnResponse{Header: s.header(o.revision), Succeeded: o.succeeded}, t.Failure
	if o.succeeded {
		operations = t.Success
	}
	for _, op := range operations {
		answer := &pb.ResponseOp{Response: &pb.ResponseOp_ResponsePut{ResponsePut: &pb.PutResponse{Header: response.Header}}}
		if op.GetRequestDeleteRange() != nil {
			answer.Response = &pb.ResponseOp_ResponseDeleteRange{ResponseDeleteRange: &pb.DeleteRangeResponse{Header: response.Header, Deleted: o.deleted}}
		} else if op.GetRequestRange() != nil {
			found, err := s.read(ctx, op.GetRequestRange(), o.revision)
			if err != nil {
				return nil, forClient(ctx, err)
			}
			answer.Response = &pb.ResponseOp_ResponseRange{ResponseRange: found}
		}
		response.Responses = append(response.Responses, answer)
	}
	return response, nil
}

func (d *Database) decideRead(ctx context.Context, t txn) (outcome, error) {
	found, err := d.dialect.DB.QueryContext(ctx, headsSQL, t.names, t.valued)
	if err != nil {
		return outcome{}, err
	}
	var s state
	err = errors.Join(s.scan(found), found.Close())
	_, succeeded := t.decide(s)
	return outcome{succeeded: succeeded, revision: s.revision}, err
}

func (s kvServer) Put(ctx context.Context, request *pb.PutRequest) (*pb.PutResponse, error) {
	response, err := s.Txn(ctx, &pb.TxnRequest{Success: []*pb.RequestOp{{Request: &pb.RequestOp_RequestPut{RequestPut: request}}}})
	return &pb.PutResponse{Header: response.GetHeader()}, err
}

func (s kvServer) DeleteRange(ctx context.Context, request *pb.DeleteRangeRequest) (*pb.DeleteRangeResponse, error) {
	response, err := s.Txn(ctx, &pb.TxnRequest{Success: []*pb.RequestOp{{Request: &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: request}}}})
	if err != nil {
		return nil, err
	}
	return response.Responses[0].GetResponseDeleteRange(), nil
}
