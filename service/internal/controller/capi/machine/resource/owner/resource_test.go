package owner

import (
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Infrastructure, Tenant bool
	Hosts                  int
}

func calling(deleting bool) func(*ct.World) (state, []*chain.Error) {
	return func(w *ct.World) (state, []*chain.Error) {
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.BerthMachine, w.Now))
		errs := ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Reader: w.Objects.Client, Claims: w.Claims})))
		return state{cc.Infrastructure != nil, cc.Tenant != nil, len(cc.Hosts)}, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	waits := []string{"waiting WaitingForOwner"}
	ct.Run(t, calling(false), ct.Cases[state]{
		"all is found":                 {Given: func(w *ct.World) { w.Free("a1") }, State: state{true, true, 1}},
		"no Machine":                   {Given: func(w *ct.World) { w.Machine = nil }, Want: waits, Says: []string{"a Machine"}},
		"no Cluster":                   {Given: func(w *ct.World) { w.Cluster = nil }, Want: waits, Says: []string{"Cluster blue"}},
		"its selector must be known":   {Given: func(w *ct.World) { w.Infrastructure = nil }, Want: waits, Says: []string{"BerthCluster hosts"}},
		"other providers may be mixed": {Given: func(w *ct.World) { w.Cluster.Spec = clusterv1.ClusterSpec{} }},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[state]{
		"it needs no owner": {Given: func(w *ct.World) { w.Machine, w.Cluster = nil, nil; w.Free("a1") }, State: state{Hosts: 1}},
	})
}
