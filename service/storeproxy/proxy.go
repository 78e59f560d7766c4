// Package storeproxy stands between tenants' API servers and a store. It serves the part of etcd's API that they use.
//
// It confines each tenant to its prefix, refuses what passes its quota, delays what passes its share, and follows it to another
// store. All that it knows comes from the store, so any replica can serve any request, and none needs the operator.
package storeproxy

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	// stopTimeout is how long the requests in flight may take once the proxy stops. An API server waits no longer for one.
	stopTimeout = time.Minute
	// retryInterval lies between two tries of what the proxy does in the background.
	retryInterval = 200 * time.Millisecond
	// shedInterval is how often the connections of tenants that have moved away are ended.
	shedInterval = 10 * time.Second
	// maxRequestBytes is etcd's own limit, with its default settings.
	maxRequestBytes = 2 << 20
)

// Config is what a proxy needs.
type Config struct {
	// Store has the rights of the store's administrator.
	Store *clientv3.Client
	// Serving must demand and verify a client certificate. Peer is for calls to the proxies of other stores.
	Serving, Peer *tls.Config
}

// Proxy is one replica.
type Proxy struct {
	config    Config
	store     store
	directory *directory
	space     *space
	peers     peers
	intake    intake
	// pages has a slot for each page of a list that may be read at once.
	pages   slots
	servers servers
	// warm is true once every tenant and its usage has been known.
	warm atomic.Bool
}

// New returns a proxy that has yet to serve.
func New(config Config) *Proxy {
	p := &Proxy{config: config, store: store{config.Store}, space: &space{}, pages: make(slots, maxPages)}
	p.peers = peers{tls: config.Peer, clients: map[string]*clientv3.Client{}}
	p.intake = intake{senders: map[sender]*senderSlots{}}
	p.servers = servers{byUser: map[string]*userServer{}, build: p.server}
	p.directory = newDirectory(p.store, p.space)
	return p
}

// Ready returns nil once the proxy knows every tenant and its usage, for as long as it reaches the store. It serves at other times too, but writes wait.
func (p *Proxy) Ready() error {
	if !p.warm.Load() && !p.directory.complete() {
		return errors.New("the proxy is still reading the store")
	}
	p.warm.Store(true)
	if !p.space.answered(time.Now()) {
		return errors.New("the store does not answer")
	}
	return nil
}

// Serve answers until ctx ends. It then tells its clients to connect elsewhere, and finishes their requests.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) error {
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	defer background.Wait()
	defer end()
	defer p.peers.close()
	p.directory.lifetime = lifetime
	background.Go(p.directory.follow)
	background.Go(func() { p.space.follow(lifetime, p.store) })
	background.Go(func() { wait.Until(func() { p.servers.stopEach(p.elsewhere) }, shedInterval, lifetime.Done()) })
	return p.servers.serve(ctx, listener, p.config.Serving)
}

// elsewhere reports whether a user is a tenant that this store does not serve. When it connects again, DNS leads it to its own store.
func (p *Proxy) elsewhere(user string) bool {
	id, ofTenant := etcd.IDOf(user)
	t := p.directory.cached(id)
	return ofTenant && (t == nil || t.Away != nil)
}

// server answers Unimplemented to each method that is not listed here. Its watches end with stopping.
func (p *Proxy) server(stopping context.Context, user string) *grpc.Server {
	server := grpc.NewServer(
		grpc.Creds(established{}),
		grpc.ForceServerCodecV2(newCodec()),
		grpc.MaxRecvMsgSize(maxRequestBytes),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 2 * time.Minute}),
		// An API server has a connection for each resource, and most are idle. TLS has a read buffer of its own.
		grpc.ReadBufferSize(0),
		// A client may send this much of a request that the proxy has yet to read.
		grpc.StaticStreamWindowSize(largeBytes),
		grpc.StaticConnWindowSize(maxRequestBytes),
	)
	if user == storekey.OperatorUser {
		server.RegisterService(&grpc.ServiceDesc{ServiceName: proxyreport.Service, Methods: []grpc.MethodDesc{method(proxyreport.Method, p.serveReport)}}, nil)
	}
	serveWatch := func(_ any, client grpc.ServerStream) error { return p.serveWatch(stopping, client) }
	for _, service := range []*grpc.ServiceDesc{
		{ServiceName: pb.KV_ServiceDesc.ServiceName, Methods: []grpc.MethodDesc{method("Range", p.serveRange)}, Streams: []grpc.StreamDesc{
			{StreamName: "Txn", Handler: p.serveTxn},
		}},
		{ServiceName: pb.Lease_ServiceDesc.ServiceName, Methods: []grpc.MethodDesc{method("LeaseGrant", p.serveGrant)}},
		{ServiceName: pb.Maintenance_ServiceDesc.ServiceName, Methods: []grpc.MethodDesc{method("Status", p.serveStatus)}},
		{ServiceName: pb.Watch_ServiceDesc.ServiceName, Streams: []grpc.StreamDesc{
			{StreamName: "Watch", Handler: serveWatch, ServerStreams: true, ClientStreams: true},
		}},
	} {
		server.RegisterService(service, nil)
	}
	return server
}

func method[Request, Response any](name string, serve func(context.Context, *Request) (Response, error)) grpc.MethodDesc {
	return grpc.MethodDesc{MethodName: name, Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		request := new(Request)
		if err := decode(request); err != nil {
			return nil, err
		}
		return serve(ctx, request)
	}}
}
