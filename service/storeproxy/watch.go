package storeproxy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"berth.dev/berth/service/internal/store/keyrange"
)

// errResume has the code on which etcd's client opens a new stream, and resumes each watch after the last revision that it got.
var errResume = status.Error(codes.Unavailable, "the store's proxy has ended this stream; resume its watches")

// stream joins one of a client's watch streams to one of the store, or of another proxy.
type stream struct {
	ctx    context.Context
	end    context.CancelCauseFunc
	client grpc.ServerStream

	sending sync.Mutex
	source  pb.Watch_WatchClient
}

func (p *Proxy) serveWatch(stopping context.Context, client grpc.ServerStream) error {
	s := &stream{client: client}
	s.ctx, s.end = context.WithCancelCause(client.Context())
	defer s.end(nil)
	defer context.AfterFunc(stopping, func() { s.end(errResume) })()

	_, err := route(s.ctx, p,
		func(t *tenant) (struct{}, error) { return struct{}{}, p.watchHere(s, t) },
		func(ctx context.Context, conn *grpc.ClientConn) (_ struct{}, err error) {
			if s.source, err = keyrange.Open(ctx, conn); err == nil {
				err = s.relay(s.ask, func(response *pb.WatchResponse) error { return client.SendMsg(response) })
			}
			return struct{}{}, err
		})
	return cmp.Or(context.Cause(s.ctx), err)
}

// ask sends a request to the source. If the stream is broken, relay hears why.
func (s *stream) ask(request *pb.WatchRequest) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	if err := s.source.Send(request); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// relay hands the client's requests to one function and the source's responses to another, until either fails.
func (s *stream) relay(request func(*pb.WatchRequest) error, response func(*pb.WatchResponse) error) error {
	go func() {
		var err error
		for err == nil {
			next := &pb.WatchRequest{}
			if err = s.client.RecvMsg(next); err == nil {
				err = request(next)
			}
		}
		// A client that has no more to ask still gets its events.
		if !errors.Is(err, io.EOF) {
			s.end(err)
		}
	}()
	for {
		next, err := s.source.Recv()
		if errors.Is(err, io.EOF) {
			return errResume
		} else if err != nil {
			return err
		} else if err := response(next); err != nil {
			return err
		}
	}
}
