package nodeconfig

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/poolkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

func secret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ft.Namespace, Name: "general-0-x"}}
}

type state struct{ Writes, Keys []string }

func TestEnsureCreated(t *testing.T) {
	config, both := []string{nodeprotocol.ConfigKey}, []string{nodeprotocol.ConfigKey, agentprotocol.JoinKey}
	invited := func(step v1alpha1.ClaimStep) func(*ft.World) {
		return func(w *ft.World) {
			pooltest.Running(w, step)
			given := secret()
			given.Labels, given.Data = poolkey.Objects(w.Pool).Labels(nil), map[string][]byte{agentprotocol.JoinKey: []byte("{}")}
			w.Others = append(w.Others, given)
		}
	}
	ft.Run(t, func(w *ft.World) (state, []*chain.Error) {
		writes, errs := pooltest.Writing(created)(w)
		stored := secret()
		w.Find(stored)
		return state{writes, slices.Sorted(maps.Keys(stored.Data))}, errs
	}, ft.Cases[state]{
		"a new node gets a Secret":       {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoining) }, State: state{[]string{"create Secret"}, config}},
		"a joining one keeps its token":  {Given: invited(v1alpha1.ClaimJoining), State: state{[]string{"update Secret", "patch Pod"}, both}},
		"one that has joined loses that": {Given: invited(v1alpha1.ClaimJoined), State: state{[]string{"update Secret", "patch Pod"}, config}},
		"a forged address is refused": {
			Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined).Address = "10.0.0.1" }, Want: []string{"invalid ValidationFailed"},
		},
	})
}

func TestAPodIsRefreshedTwiceForEachChange(t *testing.T) {
	w := ft.NewWorld(t)
	pooltest.Running(w, v1alpha1.ClaimJoined)
	w.Start()
	var writes []string
	for range 5 {
		made, _ := pooltest.Writing(created)(w)
		writes, w.Now = append(writes, strings.Join(made, ", ")), w.Now.Add(time.Second)
	}
	testenv.Equal(t, "writes in each second", []string{"create Secret, patch Pod", "", "patch Pod", "", ""}, writes)
}

func TestRedirects(t *testing.T) {
	api, tunnel := netip.MustParseAddrPort("10.96.0.5:6443"), netip.MustParseAddrPort("10.96.0.6:8132")
	gateway := gatewayname.Gateway{Domain: "fleet.test", Port: 8443}
	viaGateway := []string{"240.0.0.2:443 api", "240.0.0.2:8443 api", "240.0.0.3:8443 tunnel", "240.0.0.1:7443 api"}
	for name, c := range map[string]struct {
		gateway gatewayname.Gateway
		status  v1alpha1.TenantClusterStatus
		want    []string
	}{
		"no address yet": {want: viaGateway[:1]},
		"a load balancer's names": {
			status: v1alpha1.TenantClusterStatus{Endpoint: v1alpha1.EndpointStatus{Host: "a.test", Port: 6443},
				Tunnel: v1alpha1.TunnelStatus{Host: "t.test", Port: 8132}},
			want: []string{"240.0.0.2:443 api", "a.test:6443 api", "t.test:8132 tunnel"},
		},
		"the gateway itself is never redirected": {gateway: gateway, want: append(slices.Clone(viaGateway), "192.0.2.1:30001 api"),
			status: v1alpha1.TenantClusterStatus{
				Endpoint: v1alpha1.EndpointStatus{Type: "Gateway", Host: "blue.team.fleet.test", Port: 8443, Kept: v1alpha1.KeptAddress{Host: "192.0.2.1", Port: 30001}},
				Tunnel:   v1alpha1.TunnelStatus{Type: "Gateway", Host: "tunnel.blue.team.fleet.test", Port: 8443},
			}},
	} {
		aliases, all := redirects(&v1alpha1.TenantCluster{Status: c.status}, c.gateway, api, tunnel)
		var got []string
		for _, r := range all {
			got = append(got, fmt.Sprint(r.Host, ":", r.Port, " ", map[netip.AddrPort]string{api: "api", tunnel: "tunnel"}[r.To]))
		}
		testenv.Equal(t, name, c.want, got)
		testenv.Equal(t, name+": it has aliases", c.gateway.Domain != "", len(aliases) == 2)
	}
}
