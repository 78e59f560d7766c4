package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/testenv"
)

func from(ranges ...string) func(*v1alpha1.TenantCluster) {
	return func(t *v1alpha1.TenantCluster) { t.Spec.Endpoint.SourceRanges = ranges }
}

func TestRouting(t *testing.T) {
	r := newRig(t, abrupt)
	for _, each := range []*v1alpha1.TenantCluster{
		tenant("blue"), tenant("nodes"), tenant("near", from("127.0.0.0/8")), tenant("far", from("192.0.2.0/24")), tenant("damaged", from("x")),
		tenant("hibernated", func(t *v1alpha1.TenantCluster) { t.Spec.Hibernated = true }),
		tenant("own-port", func(t *v1alpha1.TenantCluster) { t.Status.Endpoint.Type = v1alpha1.EndpointNodePort }),
		tenant("left", func(t *v1alpha1.TenantCluster) {
			t.Status.Endpoint = v1alpha1.EndpointStatus{Type: v1alpha1.EndpointNodePort, Kept: v1alpha1.KeptAddress{Type: v1alpha1.EndpointGateway}}
		}),
	} {
		r.serve(r.put(each), gatewayname.Client, each.Name)
	}
	r.serve(r.put(tenant("blue")), gatewayname.Tunnel, "tunnel")
	for name, want := range map[string]string{
		"blue.team.fleet.example": "blue", "BLUE.Team.fleet.example": "blue", "nodes.blue.team.fleet.example": "blue",
		"tunnel.blue.team.fleet.example": "tunnel", "nodes.team.fleet.example": "nodes", "near.team.fleet.example": "near", "left.team.fleet.example": "left",
		"": "", "red.team.fleet.example": "", "blue.other.fleet.example": "", "blue.team.example": "", "x.blue.team.fleet.example": "",
		"far.team.fleet.example": "", "nodes.far.team.fleet.example": "", "damaged.team.fleet.example": "",
		"hibernated.team.fleet.example": "", "own-port.team.fleet.example": "",
	} {
		testenv.Equal(t, name, want, get(t, r.address, name))
	}
}

func TestCausesOfARefusal(t *testing.T) {
	r := newRig(t, abrupt)
	r.put(tenant("blue", func(t *v1alpha1.TenantCluster) { t.Spec.Hibernated = true }))
	for name, want := range map[string]error{"blue": errHibernated, "nodes.blue": errStopped, "red": errUnknownName} {
		if got := r.forward(t.Context(), hello{serverName: name + ".team.fleet.example"}, time.Now(), nil); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestOnlyAClientWakes(t *testing.T) {
	r := newRig(t, abrupt)
	route := r.put(tenant("blue", asleep))
	for _, caller := range []gatewayname.Caller{gatewayname.Nodes, gatewayname.Pods, gatewayname.Tunnel} {
		testenv.Equal(t, string(caller), "", get(t, r.address, caller.At("blue.team.fleet.example")))
	}
	testenv.Equal(t, "a probe", "", get(t, r.address, "blue.team.fleet.example", "http/1.1", gatewayname.ProbeProtocol))
	testenv.Equal(t, "reports so far", 0, len(r.uses.due(t.Context(), time.Now()))+len(r.reports))

	answer := make(chan string)
	go func() { answer <- get(t, r.address, "blue.team.fleet.example") }()
	testenv.Equal(t, "the report", "blue", <-r.reports)
	// The kubelet never calls this pod ready, and its API server is so only when it is asked the third time.
	var probes atomic.Int32
	r.pod(route, gatewayname.Client, false, func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/readyz" {
			fmt.Fprint(w, "after ", probes.Load(), " probes")
		} else if probes.Add(1) < 3 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	testenv.Equal(t, "the held request", "after 3 probes", <-answer)
}

func TestNodeProxy(t *testing.T) {
	r := newRig(t, abrupt)
	r.serve(r.put(tenant("blue")), gatewayname.Client, "blue")
	proxy, _ := listen(t, abrupt, wrapTo(r.address, "pods.blue.team.fleet.example"))
	for _, name := range []string{"", "kubernetes.default.svc", "green.team.fleet.example"} {
		testenv.Equal(t, "a pod that names "+name, "blue", get(t, proxy, name))
	}
}

func TestProxyProtocol(t *testing.T) {
	for name, c := range map[string]struct{ trusted, header, want string }{
		"an admitted client":      {"127.0.0.0/8", "PROXY TCP4 192.0.2.7 192.0.2.1 1 443\r\n", "blue"},
		"another client":          {"127.0.0.0/8", "PROXY TCP4 198.51.100.7 192.0.2.1 1 443\r\n", ""},
		"no header":               {"127.0.0.0/8", "", ""},
		"a header from any other": {"10.0.0.0/8", "PROXY TCP4 192.0.2.7 192.0.2.1 1 443\r\n", ""},
	} {
		r := newRig(t, abrupt, netip.MustParsePrefix(c.trusted))
		r.serve(r.put(tenant("blue", from("192.0.2.0/24"))), gatewayname.Client, "blue")
		testenv.Equal(t, name, c.want, getThrough(t, &http.Transport{
			DisableKeepAlives: true, TLSClientConfig: &tls.Config{ServerName: "blue.team.fleet.example", InsecureSkipVerify: true},
			DialContext: func(context.Context, string, string) (net.Conn, error) {
				return &bytewise{Conn: dial(t, r.address), first: []byte(c.header)}, nil
			},
		}, r.address))
	}
}

// bytewise sends a byte at a time, with first in front.
type bytewise struct {
	net.Conn
	first []byte
}

func (b *bytewise) Write(p []byte) (int, error) {
	for i := range p {
		if _, err := b.Conn.Write(append(b.first, p[i])); err != nil {
			return i, err
		}
		b.first = nil
	}
	return len(p), nil
}

func TestBadHellosGetNothing(t *testing.T) {
	r := newRig(t, abrupt)
	record := append([]byte{22, 3, 1, 0x40, 0, 1, 0, 0xff, 0xff}, make([]byte, maxHelloBytes)...)
	for name, sent := range map[string][]byte{"HTTP": []byte("GET / HTTP/1.1\r\n\r\n"), "huge": record, "never finished": record[:100]} {
		conn := dial(t, r.address)
		_, err := conn.Write(sent)
		testenv.Must(t, err)
		answer, _ := io.ReadAll(conn)
		testenv.Equal(t, name, nil, answer)
	}
}

type closeCounter struct{ closed bool }

func (c *closeCounter) Close() error {
	c.closed = true
	return nil
}

func TestSlowHellosMakeRoom(t *testing.T) {
	var p pending
	connections := make([]closeCounter, maxPending+1)
	for i := range connections {
		defer p.add(&connections[i])()
	}
	testenv.Equal(t, "the oldest, the next and the newest are closed", []bool{true, false, false},
		[]bool{connections[0].closed, connections[1].closed, connections[maxPending].closed})
}

func TestStopFinishesARequestAndEndsAQuietConnection(t *testing.T) {
	const quiet = 10 * time.Millisecond
	r := newRig(t, drain{quiet: quiet, limit: time.Hour})
	stopped := make(chan struct{})
	r.pod(r.put(tenant("blue")), gatewayname.Client, true, func(w http.ResponseWriter, _ *http.Request) {
		go func() { r.stop(); close(stopped) }()
		time.Sleep(20 * quiet)
		fmt.Fprint(w, "slow")
	})
	kept := &http.Transport{TLSClientConfig: &tls.Config{ServerName: "blue.team.fleet.example", InsecureSkipVerify: true}}
	testenv.Equal(t, "the answer", "slow", getThrough(t, kept, r.address))
	<-stopped
}
