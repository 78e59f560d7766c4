//go:build apiserver

package storeproxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"berth.dev/berth/internal/postgrestest"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/move"
	"berth.dev/berth/service/internal/store/postgres"
	"berth.dev/berth/service/internal/store/proxyrecord"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	waitTimeout = 2 * time.Minute
	ampleQuota  = 512 << 20
)

// authority signs for every proxy and tenant of the tests.
var authority = sync.OnceValues(func() (pki.Bundle, error) {
	keys := pki.Bundle{}
	return keys, keys.AddCA("ca", "proxies", time.Now())
})

func expectRefusal(t testing.TB, err error, code codes.Code, words ...string) {
	t.Helper()
	if status.Code(err) != code {
		t.Fatalf("want %s, got %v", code, err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("want %q in: %v", word, err)
		}
	}
}

func eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func issue(t testing.TB, name string) (pair pki.Pair, ca []byte) {
	keys, err := authority()
	must(t, err)
	signer, err := keys.CA("ca", time.Now())
	must(t, err)
	leaf := pki.Leaf{CommonName: name, Client: true}
	if name == storekey.ProxyUser {
		leaf.Hosts = []string{"127.0.0.1"}
	}
	pair, err = signer.Issue(leaf, time.Now())
	must(t, err)
	return pair, keys["ca.crt"]
}

// writeFiles writes NAME.crt, NAME.key and NAME-ca.crt, where path ends in NAME.
func writeFiles(t testing.TB, path, commonName string) {
	pair, ca := issue(t, commonName)
	must(t, errors.Join(os.WriteFile(path+".crt", pair.Cert, 0o600), os.WriteFile(path+".key", pair.Key, 0o600), os.WriteFile(path+"-ca.crt", ca, 0o600)))
}

func tlsAs(t testing.TB, name string) *tls.Config {
	pair, ca := issue(t, name)
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	must(t, err)
	pool := x509.NewCertPool()
	pool.AppendCertsFromPEM(ca)
	return &tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

// testStore is a real etcd or PostgreSQL on loopback, with two replicas of its proxy in this process.
type testStore struct {
	url, secureURL string
	admin          *clientv3.Client
	replicas       []*replica
}

type replica struct {
	*Proxy
	address string
	stop    func()
}

var lastPort atomic.Int32

// freeAddress counts through ports below those that the kernel hands out, so that nothing takes one before its server has started.
func freeAddress(t testing.TB) string {
	for {
		address := fmt.Sprintf("127.0.0.1:%d", 20000+lastPort.Add(1))
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		if !errors.Is(err, syscall.EADDRINUSE) {
			must(t, err)
			must(t, listener.Close())
			return address
		}
	}
}

func startEtcd(t testing.TB, flags ...string) *testStore {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		t.Fatal("KUBEBUILDER_ASSETS must name a folder with etcd and kube-apiserver; run make test-proxy")
	}
	server := &envtest.Etcd{Path: filepath.Join(assets, "etcd"), StartTimeout: waitTimeout}
	for _, flag := range append([]string{"heartbeat-interval=20", "election-timeout=100", "watch-progress-notify-interval=1s"}, flags...) {
		name, value, _ := strings.Cut(flag, "=")
		server.Configure().Set(name, value)
	}
	files := filepath.Join(t.TempDir(), "etcd")
	writeFiles(t, files, storekey.ProxyUser)
	s := &testStore{url: "http://" + freeAddress(t), secureURL: "https://" + freeAddress(t)}
	server.URL, _ = url.Parse(s.url)
	server.Configure().Set("listen-client-urls", s.url+","+s.secureURL).Set("listen-peer-urls", "http://"+freeAddress(t)).Set("enable-grpc-gateway", "false").
		Set("cert-file", files+".crt").Set("key-file", files+".key").Set("trusted-ca-file", files+"-ca.crt").Set("client-cert-auth", "true")
	must(t, server.Start())
	t.Cleanup(func() { must(t, server.Stop()) })
	s.admin = s.dial(t)
	return s
}

func startStore(t testing.TB, flags ...string) *testStore {
	s := startEtcd(t, flags...)
	for range 2 {
		s.replicas = append(s.replicas, startReplica(t, s.dial(t), "127.0.0.1:0"))
	}
	return s
}

// startPostgres makes a store in a new database of a server.
func startPostgres(t testing.TB, server *postgrestest.Server) *testStore {
	s := &testStore{url: server.Database(t)}
	s.admin = s.dial(t)
	for range 2 {
		s.replicas = append(s.replicas, startReplica(t, s.dial(t), "127.0.0.1:0"))
	}
	return s
}

// onEachBackend runs a test on etcd and on PostgreSQL.
func onEachBackend(t *testing.T, test func(t *testing.T, start func(testing.TB) *testStore)) {
	t.Run("etcd", func(t *testing.T) { test(t, func(t testing.TB) *testStore { return startStore(t) }) })
	t.Run("postgres", func(t *testing.T) {
		server := postgrestest.Start(t, "127.0.0.1", "fsync=off")
		test(t, func(t testing.TB) *testStore { return startPostgres(t, server) })
	})
}

func (s *testStore) dial(t testing.TB, options ...grpc.DialOption) *clientv3.Client {
	if strings.HasPrefix(s.url, "postgres:") {
		config, err := postgres.ParseConfig([]byte(s.url), nil)
		must(t, err)
		database, err := postgres.Open(config)
		must(t, err)
		database.Maintain()
		t.Cleanup(func() { _ = database.Close() })
		return database.Client
	}
	client, err := etcd.Dial([]string{s.url}, nil, options...)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func startReplica(t testing.TB, store *clientv3.Client, address string) *replica {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	must(t, err)
	r := &replica{Proxy: New(Config{Store: store, Serving: tlsAs(t, storekey.ProxyUser), Peer: tlsAs(t, storekey.ProxyUser)}), address: listener.Addr().String()}
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error)
	go func() { done <- r.Serve(ctx, listener) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stop)
	eventually(t, r.Ready)
	return r
}

func (s *testStore) side() move.Store {
	return move.Store{Client: s.admin, Proxy: s.replicas[0].address}
}

func (s *testStore) record(t testing.TB, id string) proxyrecord.Record {
	record, err := proxyrecord.Get(t.Context(), s.admin, id)
	must(t, err)
	return record
}

func (s *testStore) edit(t testing.TB, id string, change func(*proxyrecord.Record)) {
	record := s.record(t, id)
	change(&record)
	_, err := proxyrecord.Put(t.Context(), s.admin, record)
	must(t, err)
}

// add makes a tenant, and returns a client that takes turns between the replicas.
func (s *testStore) add(t testing.TB, id string, quota int64) *client {
	s.edit(t, id, func(r *proxyrecord.Record) {
		r.Users, r.Prefix, r.Quota = []string{etcd.User(id)}, etcd.Root(id)+"1", quota
	})
	return connect(t, etcd.User(id), s.replicas...)
}

// client is the one that an API server uses.
type client struct {
	*kubernetes.Client
	user, prefix string
}

func connect(t testing.TB, user string, replicas ...*replica) *client {
	config := clientv3.Config{TLS: tlsAs(t, user), Logger: zap.NewNop()}
	for _, r := range replicas {
		config.Endpoints = append(config.Endpoints, "https://"+r.address)
	}
	c, err := kubernetes.New(config)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	id, _ := etcd.IDOf(user)
	return &client{c, user, etcd.Root(id) + "1/"}
}

// put returns the revision of the write. A conflict is an error.
func (c *client) put(ctx context.Context, key string, value []byte, expected int64) (int64, error) {
	response, err := c.OptimisticPut(ctx, c.prefix+key, value, expected, kubernetes.PutOptions{})
	if err == nil && !response.Succeeded {
		err = fmt.Errorf("%s does not have the revision %d", key, expected)
	}
	return response.Revision, err
}

func (c *client) mustPut(t testing.TB, key string, value []byte, expected int64) int64 {
	t.Helper()
	revision, err := c.put(t.Context(), key, value, expected)
	must(t, err)
	return revision
}

func (c *client) mustDelete(t testing.TB, key string, expected int64) {
	t.Helper()
	response, err := c.OptimisticDelete(t.Context(), c.prefix+key, expected, kubernetes.DeleteOptions{})
	must(t, err)
	expect(t, true, response.Succeeded)
}

func (c *client) putWithTTL(t testing.TB, key string, ttl int64) {
	t.Helper()
	lease, err := c.Grant(t.Context(), ttl)
	must(t, err)
	response, err := c.OptimisticPut(t.Context(), c.prefix+key, []byte("expires"), 0, kubernetes.PutOptions{LeaseID: lease.ID})
	must(t, err)
	expect(t, true, response.Succeeded)
}

// contents maps each key to its revision and value.
func (c *client) contents(t testing.TB) map[string]string {
	t.Helper()
	list, err := c.List(t.Context(), c.prefix, kubernetes.ListOptions{})
	must(t, err)
	all := map[string]string{}
	for _, kv := range list.Kvs {
		all[strings.TrimPrefix(string(kv.Key), c.prefix)] = fmt.Sprintf("%d %s", kv.ModRevision, kv.Value)
	}
	return all
}

// storedBytes adds up a tenant's keys and values in the store itself.
func (s *testStore) storedBytes(t testing.TB, id string) (total int64) {
	all, err := s.admin.Get(t.Context(), etcd.Root(id), clientv3.WithPrefix())
	must(t, err)
	for _, kv := range all.Kvs {
		total += int64(len(kv.Key) + len(kv.Value))
	}
	return total
}
