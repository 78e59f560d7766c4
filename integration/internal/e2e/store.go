package e2e

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// AwaitStore waits until a DataStore has what [HasCondition] accepts, and returns it.
func AwaitStore(t testing.TB, name, want string, parts ...string) *v1alpha1.DataStore {
	t.Helper()
	store := &v1alpha1.DataStore{}
	Eventually(t, "DataStore "+name, func() error {
		return errors.Join(Management.Get(t.Context(), client.ObjectKey{Name: name}, store), HasCondition(store.Status.Conditions, want, parts...))
	})
	return store
}

// Etcd is a direct client of a store.
type Etcd struct{ *clientv3.Client }

// Dial connects to an etcd with a client certificate.
func Dial(t testing.TB, endpoint string, serverCA []byte, certificate tls.Certificate) Etcd {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(serverCA)
	etcd, err := clientv3.New(clientv3.Config{
		Endpoints: []string{endpoint},
		TLS:       &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}},
		Logger:    zap.NewNop(),
	})
	Must(t, err)
	t.Cleanup(func() { _ = etcd.Close() })
	return Etcd{etcd}
}

// DialStore connects to a managed store as root.
func DialStore(t testing.TB, name string) Etcd {
	t.Helper()
	store := AwaitStore(t, name, "Ready=True/Available")
	endpoint, err := url.Parse(store.Status.Endpoints[0])
	Must(t, err)
	object, _, _ := strings.Cut(endpoint.Hostname(), ".")
	Must(t, Sandbox.SetName(endpoint.Hostname(), Get(t, &corev1.Service{ObjectMeta: Named(System, object)}).Spec.ClusterIP))
	AwaitName(t, endpoint.Hostname())

	ca := Get(t, &corev1.Secret{ObjectMeta: Named(System, object+"-ca")}).Data
	return Dial(t, endpoint.String(), ca["ca.crt"], Sign(t, ca["ca.crt"], ca["ca.key"], "root"))
}

// DialProxy connects to the proxy of a store with a tenant's certificate.
func DialProxy(t testing.TB, name string, certificate tls.Certificate) Etcd {
	t.Helper()
	var services corev1.ServiceList
	Must(t, Management.List(t.Context(), &services, client.MatchingLabels{v1alpha1.DataStoreIDLabel: AwaitStore(t, name, "Ready=True/Available").Status.ID}))
	proxy := services.Items[slices.IndexFunc(services.Items, func(s corev1.Service) bool { return strings.HasPrefix(s.Name, "proxy-") })]
	host := proxy.Name + "." + System + ".svc"
	Must(t, Sandbox.SetName(host, proxy.Spec.ClusterIP))
	AwaitName(t, host)
	return Dial(t, "https://"+host+":2379", Get(t, &corev1.Secret{ObjectMeta: Named(System, "store-proxy-ca")}).Data["ca.crt"], certificate)
}

// Members selects the pods and claims of a managed store.
func Members(store *v1alpha1.DataStore) client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.DataStoreIDLabel: store.Status.ID, "app.kubernetes.io/component": "etcd"}
}

// Proxies selects the pods of a store's proxy.
func Proxies(store *v1alpha1.DataStore) client.MatchingLabels {
	return client.MatchingLabels{v1alpha1.DataStoreIDLabel: store.Status.ID, "app.kubernetes.io/component": "store-proxy"}
}

// AwaitName waits until the sandbox's DNS knows a name.
func AwaitName(t testing.TB, name string) {
	t.Helper()
	Eventually(t, name+" to resolve", func() error {
		_, err := net.DefaultResolver.LookupHost(t.Context(), name)
		return err
	})
}

// Sign returns a client certificate for a user. It borrows the CA's own key, which is good enough for a test.
func Sign(t testing.TB, caCert, caKey []byte, user string) tls.Certificate {
	t.Helper()
	ca, err := tls.X509KeyPair(caCert, caKey)
	Must(t, err)
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject:     pkix.Name{CommonName: user},
		NotBefore:   time.Now().Add(-time.Minute),
		NotAfter:    time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, ca.Leaf, ca.Leaf.PublicKey, ca.PrivateKey)
	Must(t, err)
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: ca.PrivateKey}
}

// Traces is what a store holds of one tenant.
type Traces struct {
	// User is true if the proxy lets the tenant in.
	Data, Record, User bool
}

// Traces looks for a tenant, as root.
func (e Etcd) Traces(t testing.TB, id string) Traces {
	t.Helper()
	data, err := e.Get(t.Context(), "/"+id+"/", clientv3.WithPrefix(), clientv3.WithCountOnly())
	Must(t, err)
	record, err := e.Get(t.Context(), "berth/v1/ids/"+id)
	Must(t, err)
	served, err := e.Get(t.Context(), "berth/v1/proxy/"+id)
	Must(t, err)
	admitted := served.Count > 0 && bytes.Contains(served.Kvs[0].Value, []byte("berth-tenant-")) && !bytes.Contains(served.Kvs[0].Value, []byte(`"away"`))
	return Traces{Data: data.Count > 0, Record: record.Count > 0, User: admitted}
}
