package storeproxy

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	handshakeTimeout = 20 * time.Second
	// maxHandshakes bounds the connections that have yet to show a certificate.
	maxHandshakes = 512
	// maxConnections is how many one user may have to one replica. An API server has one for each resource.
	maxConnections = 4096
)

// servers has a gRPC server for each user that is connected. gRPC can ask only all of a server's clients to connect again, and not some.
type servers struct {
	build func(stopping context.Context, user string) *grpc.Server

	mutex  sync.Mutex
	byUser map[string]*userServer
	// running ends when every server has finished its requests.
	running sync.WaitGroup
}

// userServer is the net.Listener of one user's server.
type userServer struct {
	address  net.Addr
	incoming chan net.Conn
	stopping context.Context
	stop     context.CancelFunc
	open     atomic.Int64
}

func (u *userServer) Addr() net.Addr { return u.address }

func (u *userServer) Close() error {
	u.stop()
	return nil
}

func (u *userServer) Accept() (net.Conn, error) {
	select {
	case conn := <-u.incoming:
		return conn, nil
	case <-u.stopping.Done():
		return nil, net.ErrClosed
	}
}

// serve returns when ctx has ended, and so have the requests in flight.
func (s *servers) serve(ctx context.Context, listener net.Listener, config *tls.Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer s.running.Wait()
	defer stop()
	context.AfterFunc(ctx, func() { _ = listener.Close() }) // Accept reports that.
	config = config.Clone()
	config.NextProtos, config.SessionTicketsDisabled = []string{"h2"}, true
	for handshakes := make(slots, maxHandshakes); handshakes.take(ctx) == nil; {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil {
			// The process may be out of files for a moment.
			log.FromContext(ctx).Info("cannot accept a connection", "cause", err.Error())
			handshakes.free()
			time.Sleep(retryInterval)
			continue
		}
		s.running.Go(func() {
			defer handshakes.free()
			if secured := tls.Server(conn, config); !s.handOver(ctx, secured) {
				_ = conn.Close() // Nothing has been served through it.
			}
		})
	}
	return nil
}

// handOver gives a connection to the server of the user that its certificate names.
func (s *servers) handOver(ctx context.Context, conn *tls.Conn) bool {
	limited, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	if conn.HandshakeContext(limited) != nil {
		return false
	}
	for user := conn.ConnectionState().VerifiedChains[0][0].Subject.CommonName; ctx.Err() == nil; {
		u := s.of(ctx, user, conn.LocalAddr())
		if u.open.Add(1) > maxConnections {
			u.open.Add(-1)
			return false
		}
		select {
		case u.incoming <- &countedConn{Conn: conn, closed: sync.OnceFunc(func() { u.open.Add(-1) })}:
			return true
		case <-u.stopping.Done():
		}
	}
	return false
}

func (s *servers) of(ctx context.Context, user string, address net.Addr) *userServer {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if u := s.byUser[user]; u != nil {
		return u
	}
	u := &userServer{address: address, incoming: make(chan net.Conn)}
	u.stopping, u.stop = context.WithCancel(ctx)
	// Its watches end only after its clients have been told to connect again, so that they resume them there.
	watches, endWatches := context.WithCancel(context.WithoutCancel(ctx))
	server := s.build(watches, user)
	s.byUser[user] = u
	s.running.Go(func() {
		_ = server.Serve(u) // It ends only when the listener is closed.
		defer time.AfterFunc(retryInterval, endWatches).Stop()
		defer time.AfterFunc(stopTimeout, server.Stop).Stop()
		server.GracefulStop()
	})
	return u
}

// stopEach has the users that match connect again. Their requests in flight are finished.
func (s *servers) stopEach(matches func(user string) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for user, u := range s.byUser {
		if matches(user) {
			u.stop()
			delete(s.byUser, user)
		}
	}
}

type countedConn struct {
	*tls.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

// established tells gRPC of the TLS that a connection already has.
type established struct {
	credentials.TransportCredentials
}

func (established) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return conn, credentials.TLSInfo{State: conn.(*countedConn).ConnectionState()}, nil
}
