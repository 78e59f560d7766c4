package keyrange

import (
	"context"
	"errors"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/util/wait"
)

// ErrHistory says that a watch cannot go on, and its range must be read again.
var ErrHistory = errors.New("the store no longer has the changes that were asked for")

// Watcher uses the bare stream, since etcd's client would gather a whole backlog of changes in memory.
type Watcher struct {
	Conn grpc.ClientConnInterface
	// AskEvery, if set, is how often the store is asked up to which revision it has sent everything.
	AskEvery time.Duration
}

// After returns the request for the changes under a prefix that follow a revision.
func After(prefix string, revision int64) *pb.WatchCreateRequest {
	return &pb.WatchCreateRequest{Key: []byte(prefix), RangeEnd: []byte(clientv3.GetPrefixRangeEnd(prefix)), StartRevision: revision + 1, ProgressNotify: true}
}

// Create wraps a request for the stream.
func Create(request *pb.WatchCreateRequest) *pb.WatchRequest {
	return &pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: request}}
}

// AskProgress returns the request for a stream's progress. etcd ignores it while any watch of the stream is behind.
func AskProgress() *pb.WatchRequest {
	return &pb.WatchRequest{RequestUnion: &pb.WatchRequest_ProgressRequest{ProgressRequest: &pb.WatchProgressRequest{}}}
}

// Reached returns the revision up to which a watch has had every change with this response, or 0 if it does not say.
func Reached(response *pb.WatchResponse) int64 {
	switch {
	case response.Created, response.Canceled, response.Fragment:
		return 0
	case len(response.Events) > 0:
		return response.Events[len(response.Events)-1].Kv.ModRevision
	default:
		return response.Header.Revision
	}
}

// Open starts a stream that ends when its member loses the leader, as it would otherwise go silent.
func Open(ctx context.Context, conn grpc.ClientConnInterface) (pb.Watch_WatchClient, error) {
	return pb.NewWatchClient(conn).Watch(clientv3.WithRequireLeader(ctx), grpc.WaitForReady(true), grpc.MaxCallRecvMsgSize(2*maxMessageBytes))
}

// Watch calls handle with each response, until that or the store fails. A large response comes in fragments.
func (w Watcher) Watch(ctx context.Context, handle func(*pb.WatchResponse) error, ranges ...*pb.WatchCreateRequest) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := Open(ctx, w.Conn)
	for _, request := range ranges {
		if request.Fragment = true; err == nil {
			err = stream.Send(Create(request))
		}
	}
	if err == nil && w.AskEvery > 0 {
		go wait.Until(func() { _ = stream.Send(AskProgress()) }, w.AskEvery, ctx.Done()) // Recv reports a broken stream.
	}
	for err == nil {
		var response *pb.WatchResponse
		if response, err = stream.Recv(); err != nil {
			break
		} else if response.Canceled || response.CompactRevision != 0 {
			return ErrHistory
		}
		err = handle(response)
	}
	return err
}
