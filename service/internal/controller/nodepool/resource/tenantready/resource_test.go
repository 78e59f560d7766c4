package tenantready

import (
	"context"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New()
	w.Must(err)
	return r.EnsureCreated
}

type state struct {
	// Version is set if the pass goes on.
	Version    string
	NodesKnown bool
}

func TestEnsureCreated(t *testing.T) {
	waits := []string{"waiting TenantUnavailable"}
	starting := func(w *ft.World) {
		status := &w.Tenant.Status
		status.Phase, status.Version, status.StepVersion, status.Conditions, w.Workers.Down = v1alpha1.TenantProvisioning, "", ft.Older, nil, true
	}
	ft.Run(t, func(w *ft.World) (state, []*chain.Error) {
		w.Pool.Status.Version = ""
		cc := pooltest.Observed(w)
		errs := ft.Call(w, cc, created(w))
		return state{cc.Object.Status.Version, cc.Nodes.Known}, errs
	}, ft.Cases[state]{
		"a Ready tenant gives the version":        {State: state{ft.Version, true}},
		"hibernation holds the pool":              {Given: func(w *ft.World) { w.Tenant.Spec.Hibernated = true }, Want: waits, Says: []string{"hibernated"}},
		"so does an unready tenant":               {Given: func(w *ft.World) { w.Tenant.Status.Conditions = nil }, Want: waits, Says: []string{"not Ready"}},
		"so do unknown Nodes":                     {Given: func(w *ft.World) { w.Workers.Down = true }, Want: waits, Says: []string{"simulated outage"}},
		"hosts wait for a new tenant":             {Given: starting, Want: waits},
		"pods start alongside it":                 {Given: func(w *ft.World) { pooltest.OfPods(w); starting(w) }, Want: waits, State: state{Version: ft.Older}},
		"but not alongside one that is undeleted": {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined); starting(w) }, Want: waits},
	})
}
