package gateway

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	seeded.Run(m, 200)
}

// rig is a gateway on loopback. Its directory is filled by the test, and its tenants' pods are simulated by HTTPS servers.
type rig struct {
	*gateway
	t       *testing.T
	address string
	// reports has the name of each tenant whose use is written.
	reports chan string
	stop    func()
}

func listen(t *testing.T, d drain, handle func(context.Context, stream, relay)) (address string, stop func()) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { d.serve(ctx, listener, handle) })
	stop = func() { cancel(); serving.Wait() }
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

// abrupt ends all connections with the stop.
var abrupt = drain{quiet: time.Second}

func newRig(t *testing.T, d drain, proxies ...netip.Prefix) *rig {
	r := &rig{t: t, reports: make(chan string, 100)}
	directory := &directory{routes: cache.NewStore(cache.MetaNamespaceKeyFunc), pods: cache.NewIndexer(cache.MetaNamespaceKeyFunc, podsIndexers())}
	var err error
	r.gateway, err = newGateway("fleet.example", proxies, newUses(directory, func(_ context.Context, of *route, _ time.Time) error {
		r.reports <- of.Name
		return nil
	}))
	testenv.Must(t, err)
	go r.uses.run(t.Context())
	r.address, r.stop = listen(t, d, r.handle)
	return r
}

func tenant(name string, edits ...func(*v1alpha1.TenantCluster)) *v1alpha1.TenantCluster {
	t := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name}}
	t.Status.ID, t.Status.Endpoint.Type = "id-"+name, v1alpha1.EndpointGateway
	for _, edit := range edits {
		edit(t)
	}
	accepted, _ := json.Marshal(t.Spec)
	t.Status.AcceptedSpec = &runtime.RawExtension{Raw: accepted}
	return t
}

func asleep(t *v1alpha1.TenantCluster) {
	t.Spec.Sleep.After, t.Status.Sleep.Since = &metav1.Duration{Duration: time.Hour}, new(metav1.Now())
}

func (r *rig) put(t *v1alpha1.TenantCluster) *route {
	route := routeOf(t)
	testenv.Must(r.t, r.directory.routes.Update(route))
	return route
}

// serve gives a tenant a pod that is ready, and answers with text.
func (r *rig) serve(route *route, caller gatewayname.Caller, text string) {
	r.pod(route, caller, true, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
}

func (r *rig) pod(route *route, caller gatewayname.Caller, ready bool, handle http.HandlerFunc) {
	server := httptest.NewTLSServer(handle)
	r.t.Cleanup(server.Close)
	p := &pods{ObjectMeta: metav1.ObjectMeta{Name: server.URL}, target: route.target(caller), unready: []string{server.Listener.Addr().String()}}
	if ready {
		p.ready, p.unready = p.unready, nil
	}
	testenv.Must(r.t, r.directory.pods.Update(p))
}

// get returns the answer to one request on a new connection, or "" if there is none.
func get(t *testing.T, address, serverName string, protocols ...string) string {
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{ServerName: serverName, InsecureSkipVerify: true, NextProtos: protocols}}
	return getThrough(t, transport, address)
}

func getThrough(t *testing.T, transport *http.Transport, address string) string {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+address, nil)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func dial(t *testing.T, address string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	testenv.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}
