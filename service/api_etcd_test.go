//go:build apiserver

package service

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyrecord"
)

// member is a real etcd on loopback, with mutual TLS.
type member struct {
	url  string
	keys pki.Bundle
	root *clientv3.Client
	stop func()
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

func newAuthority(t *testing.T) pki.Bundle {
	t.Helper()
	keys := pki.Bundle{}
	must(t, keys.AddCA("ca", "store", time.Now()))
	return keys
}

// startEtcd returns a member whose auth is off.
func startEtcd(t *testing.T) *member {
	t.Helper()
	m := launchEtcd(t, newAuthority(t), t.TempDir(), "http://"+freeAddress(t))
	expect(t, nil, m.contents(t))
	return m
}

// launchEtcd runs etcd with its data in dir/data. Of two flags of one name, the later counts.
func launchEtcd(t *testing.T, keys pki.Bundle, dir, peer string, flags ...string) *member {
	t.Helper()
	m := &member{url: "https://" + freeAddress(t), keys: keys}
	serving := m.issue(t, pki.Leaf{CommonName: "etcd", Hosts: []string{"127.0.0.1"}})
	for name, data := range map[string][]byte{"ca.crt": m.keys["ca.crt"], "tls.crt": serving.Cert, "tls.key": serving.Key} {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	program, err := filepath.Abs(filepath.Join(assets, "etcd"))
	must(t, err)
	ctx, kill := context.WithCancel(context.WithoutCancel(t.Context()))
	process := exec.CommandContext(ctx, program, "--data-dir=data", "--unsafe-no-fsync", "--log-level=error", "--heartbeat-interval=20", "--election-timeout=100",
		"--listen-client-urls="+m.url, "--advertise-client-urls="+m.url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
		"--client-cert-auth", "--trusted-ca-file=ca.crt", "--cert-file=tls.crt", "--key-file=tls.key", "--enable-grpc-gateway=false")
	process.Args = append(process.Args, flags...)
	var output bytes.Buffer
	process.Dir, process.Stderr = dir, &output
	m.stop = func() {
		kill()
		_ = process.Wait() // It says that it was killed.
	}
	must(t, process.Start())
	t.Cleanup(func() {
		if m.stop(); t.Failed() {
			t.Logf("etcd: %s", &output)
		}
	})
	eventually(t, func() error {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(m.url, "https://"))
		if err != nil {
			return err
		}
		return conn.Close()
	})
	m.root = m.as(t, "root")
	return m
}

// startStore returns a member that can hold tenants.
func startStore(t *testing.T) (*member, etcd.Store) {
	t.Helper()
	m := startEtcd(t)
	store, err := m.open(t, m.keys)
	must(t, err)
	must(t, store.EnableAuth(t.Context()))
	return m, store
}

func (m *member) issue(t *testing.T, leaf pki.Leaf) pki.Pair {
	t.Helper()
	ca, err := m.keys.CA("ca", time.Now())
	must(t, err)
	pair, err := ca.Issue(leaf, time.Now())
	must(t, err)
	return pair
}

func (m *member) as(t *testing.T, user string) *clientv3.Client {
	t.Helper()
	pair := m.issue(t, pki.Leaf{CommonName: user, Client: true})
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	must(t, err)
	config := &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{certificate}}
	config.RootCAs.AppendCertsFromPEM(m.keys["ca.crt"])
	c, err := clientv3.New(clientv3.Config{Endpoints: []string{m.url}, TLS: config, Logger: zap.NewNop()})
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// objects returns a DataStore for the member, and its Secret.
func (m *member) objects(credentials pki.Bundle) (*v1alpha1.DataStore, *corev1.Secret) {
	store := &v1alpha1.DataStore{ObjectMeta: metav1.ObjectMeta{Name: "main"}}
	store.Spec.Etcd.External = &v1alpha1.ExternalEtcd{Endpoints: []string{m.url}, CredentialsSecretName: "etcd"}
	return store, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "etcd"}, Data: credentials}
}

// open uses a pool of its own, on a simulated management cluster. Nil credentials give no Secret.
func (m *member) open(t *testing.T, credentials pki.Bundle) (etcd.Store, error) {
	t.Helper()
	store, secret := m.objects(credentials)
	c := fake.NewClientBuilder().Build()
	if credentials != nil {
		must(t, c.Create(t.Context(), secret))
	}
	pool := etcd.NewPool(owned.Objects{Client: c, Live: c}, home)
	t.Cleanup(pool.CloseAll)
	return pool.Open(t.Context(), store)
}

func (m *member) put(t *testing.T, key string) {
	t.Helper()
	_, err := m.root.Put(t.Context(), key, "data")
	must(t, err)
}

// contents lists every key but the store's first, in order. The record by which proxies let a tenant in shows as "user ID".
func (m *member) contents(t *testing.T) (all []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	keys, err := m.root.Get(ctx, "", clientv3.WithPrefix())
	must(t, err)
	for _, pair := range keys.Kvs {
		if name := string(pair.Key); strings.HasPrefix(name, proxyrecord.KeyPrefix) {
			record, err := proxyrecord.Parse(pair)
			if must(t, err); len(record.Users) > 0 && record.Away == nil {
				all = append(all, "user "+record.ID)
			}
		} else if name != "berth/v1/origin" {
			all = append(all, name+"="+string(pair.Value))
		}
	}
	slices.Sort(all)
	return all
}

// granted is what contents shows of a tenant that has no data.
func granted(tenant, id string) []string {
	return []string{"berth/v1/ids/" + id + "=" + tenant, "berth/v1/tenants/" + tenant + "=" + id, "user " + id}
}

func (m *member) revisions(t *testing.T) [2]int64 {
	t.Helper()
	status, err := m.root.AuthStatus(t.Context())
	must(t, err)
	return [2]int64{status.Header.Revision, int64(status.AuthRevision)}
}
