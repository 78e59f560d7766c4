package gateway

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// bufferBytes is held for each direction of each connection.
	bufferBytes = 8 << 10
	// halfOpenTimeout is how long one side may go on after the other has ended.
	halfOpenTimeout = 30 * time.Second
	// controlBytes is more than the TLS record of one HTTP/2 ping or window update, which asks for no answer.
	controlBytes = 40
)

// stream is a TCP or TLS connection.
type stream interface {
	net.Conn
	CloseWrite() error
}

// relay copies between two connections until they end, and closes them.
type relay func(client, server stream)

// drain says how a stop ends connections. Only an API server can ask its client to connect again, which it does after
// one request in some hundreds. So a busy client leaves by itself, and the others are cut off between two requests.
type drain struct {
	// Each connection is left alone for one to two times grace, so that not all of a tenant's tunnel agents connect again at once.
	// From then on it is closed when its server has had the last word, quiet ago. None outlasts limit.
	grace, quiet, limit time.Duration
}

// defaultDrain's grace is the longest that an API server works on a request.
var defaultDrain = drain{grace: time.Minute, quiet: 2 * time.Second, limit: 5 * time.Minute}

// serve hands each connection to handle until ctx ends, and returns when they have all been drained.
func (d drain) serve(ctx context.Context, listener net.Listener, handle func(context.Context, stream, relay)) {
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })() // Accept reports that.

	var handlers sync.WaitGroup
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil {
			// The process may be out of files for a moment.
			log.FromContext(ctx).Info("cannot accept a connection", "cause", err.Error())
			time.Sleep(dialTimeout)
			continue
		}
		handlers.Go(func() {
			defer func() { _ = client.Close() }()
			handle(lifetime, client.(*net.TCPConn), func(client, server stream) { d.relay(lifetime, ctx, client, server) })
		})
	}
	defer time.AfterFunc(d.limit, end).Stop()
	handlers.Wait()
}

func (d drain) relay(lifetime, stopping context.Context, client, server stream) {
	ctx, end := context.WithCancel(lifetime)
	defer end()
	context.AfterFunc(ctx, func() { _, _ = server.Close(), client.Close() }) // Nobody is left to tell.

	requests, answers := &timedReader{reader: client, passOver: controlBytes}, &timedReader{reader: server}
	defer context.AfterFunc(stopping, func() {
		select {
		case <-ctx.Done():
		case <-time.After(wait.Jitter(d.grace, 1)):
		}
		wait.Until(func() {
			if answered := answers.last.Load(); answered >= requests.last.Load() && time.Since(time.Unix(0, answered)) >= d.quiet {
				end()
			}
		}, d.quiet/10, ctx.Done())
	})()

	pass := func(to stream, from io.Reader) {
		// The wrapper hides ReadFrom, which would take a larger buffer of its own.
		_, err := io.CopyBuffer(struct{ io.Writer }{to}, from, make([]byte, bufferBytes))
		if err != nil || to.CloseWrite() != nil || to.SetReadDeadline(time.Now().Add(halfOpenTimeout)) != nil {
			end()
		}
	}
	var other sync.WaitGroup
	other.Go(func() { pass(server, requests) })
	pass(client, answers)
	other.Wait()
}

type timedReader struct {
	reader io.Reader
	// last is when a read last returned more than passOver bytes, in Unix nanoseconds.
	last     atomic.Int64
	passOver int
}

func (r *timedReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	if n > r.passOver {
		r.last.Store(time.Now().UnixNano())
	}
	return n, err
}
