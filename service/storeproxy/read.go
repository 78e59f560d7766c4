package storeproxy

import (
	"context"
	"errors"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"berth.dev/berth/service/internal/store/keyrange"
)

const (
	// maxLists is how many lists one tenant may read at once, and maxPages how many pages all may.
	maxLists = 4
	maxPages = 4
)

func (p *Proxy) serveRange(ctx context.Context, request *pb.RangeRequest) (any, error) {
	switch {
	case request.SortOrder != pb.RangeRequest_NONE, request.SortTarget != pb.RangeRequest_KEY,
		request.MinModRevision|request.MaxModRevision|request.MinCreateRevision|request.MaxCreateRevision != 0:
		return nil, status.Error(codes.Unimplemented, "the store's proxy neither sorts nor filters a range, since no API server asks for that")
	case len(request.RangeEnd) == 0, request.CountOnly:
		return p.read(ctx, request)
	}
	c, err := identify(ctx)
	if err != nil {
		return nil, err
	}
	t, err := p.directory.find(ctx, c.id)
	if err != nil {
		return nil, err
	}
	for {
		// A list of the present starts again if a move or a compaction comes between two of its pages.
		if list, err := p.list(ctx, t.lists, request); request.Revision > 0 || !errors.Is(err, rpctypes.ErrGRPCCompacted) {
			return list, err
		}
	}
}

// list returns an encoded RangeResponse. Encoded messages that follow each other decode as one, with their keys joined.
func (p *Proxy) list(ctx context.Context, lists slots, request *pb.RangeRequest) (mem.Buffer, error) {
	if err := lists.take(ctx); err != nil {
		return nil, err
	}
	var encoded spool
	summary := &pb.RangeResponse{}
	err := keyrange.Reader{Fetch: p.read, PageBytes: pageBytes}.Pages(ctx, request, func(page *pb.RangeResponse) error {
		if summary.More = page.More; summary.Header == nil {
			summary.Header, summary.Count = page.Header, page.Count
		}
		return encoded.add(&pb.RangeResponse{Kvs: page.Kvs})
	})
	if err == nil {
		err = encoded.add(summary)
	}
	if err != nil {
		encoded.discard()
		lists.free()
		return nil, err
	}
	return encoded.buffer(lists.free)
}

// read makes one call to the store that serves the caller.
func (p *Proxy) read(ctx context.Context, request *pb.RangeRequest, options ...grpc.CallOption) (*pb.RangeResponse, error) {
	return route(ctx, p,
		func(t *tenant) (*pb.RangeResponse, error) { return p.readHere(ctx, t, request, options) },
		func(ctx context.Context, conn *grpc.ClientConn) (*pb.RangeResponse, error) {
			return pb.NewKVClient(conn).Range(ctx, request, append(options, grpc.WaitForReady(true))...)
		})
}

func (p *Proxy) readHere(ctx context.Context, t *tenant, request *pb.RangeRequest, options []grpc.CallOption) (*pb.RangeResponse, error) {
	if err := t.confineRead(request.Key, request.RangeEnd); err != nil {
		return nil, p.refuse(ctx, t, err)
	}
	stored := &pb.RangeRequest{Key: request.Key, RangeEnd: request.RangeEnd, Limit: request.Limit, KeysOnly: request.KeysOnly, CountOnly: request.CountOnly}
	if request.Revision > 0 {
		var kept bool
		if stored.Revision, kept = t.Revisions.Stored(request.Revision); !kept {
			return nil, rpctypes.ErrGRPCCompacted
		}
	}
	if len(request.RangeEnd) > 0 {
		if err := p.pages.take(ctx); err != nil {
			return nil, err
		}
		defer p.pages.free()
	}
	response, err := p.store.read(ctx, t.Record, stored, options...)
	if err != nil {
		return nil, err
	}
	response.Header = t.header(response.Header)
	t.translate(response.Kvs...)
	return response, nil
}
