package poolstatus

import (
	"context"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Members    int
	NodesKnown bool
	Former     *controllercontext.Former
}

func calling(method func(*Resource, context.Context, *controllercontext.Context) error) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		config := Config{Objects: w.Objects, Workers: w.Workers}
		config.Hosts, config.Pods = pooltest.Kinds(w)
		r, err := New(config)
		w.Must(err)
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Pool, w.Now))
		errs := ft.Call(w, cc, func(ctx context.Context, cc *controllercontext.Context) error { return method(r, ctx, cc) })
		return state{len(cc.Members(nil)), cc.Nodes.Known, cc.Former}, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	succeeded := func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined); w.Tenant.Status.ID = "second" }
	ft.Run(t, calling((*Resource).EnsureCreated), ft.Cases[state]{
		"only its own claims are members": {
			Given: func(w *ft.World) {
				w.Free("a0")
				w.Member(v1alpha1.ClaimJoined, "a1", "a2").Status.Claim.Owner.UID = "an earlier pool of the name"
			},
			State: state{Members: 1, NodesKnown: true},
		},
		"a pool of pods has no Host": {
			Given: func(w *ft.World) {
				w.Member(v1alpha1.ClaimJoined, "a1", "a2")
				pooltest.Running(w, v1alpha1.ClaimJoined)
			}, State: state{Members: 1, NodesKnown: true},
		},
		"another tenant has the name": {Given: succeeded, State: state{Members: 1, Former: &controllercontext.Former{ID: "first", Replaced: true, Certain: true}}},
		"it may be the same, rebuilt": {
			Given: func(w *ft.World) { succeeded(w); w.Workers.Down = true }, State: state{Members: 1, Former: &controllercontext.Former{ID: "first", Replaced: true}},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling((*Resource).EnsureDeleted), ft.Cases[state]{
		"it needs no tenant and no valid spec": {
			Given: func(w *ft.World) {
				w.Member(v1alpha1.ClaimJoined, "a1")
				w.Tenant, w.Pool.Spec.NodeLabels = nil, map[string]string{"!": ""}
			},
			State: state{Members: 1, Former: &controllercontext.Former{}},
		},
	})
}
