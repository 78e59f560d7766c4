package keep

import (
	"context"
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/store/tenantrecord"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Steps string
	Pool  bool
}

func calling(deleting bool) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		records := tenantrecord.Records{Objects: w.Objects, Namespace: "berth"}
		w.Must(records.Save(context.Background(), &tenantrecord.Record{Description: tenantrecord.Description{Namespace: ft.Namespace, Name: "blue", ID: "kept"}}))
		r, err := New(Config{Client: w.Objects.Client, Records: records})
		w.Must(err)
		cc, method := pooltest.Observed(w), r.EnsureCreated
		if id := w.Pool.Status.TenantID; id != "live" {
			cc.Former = &controllercontext.Former{ID: id, Replaced: w.Tenant != nil}
		}
		if deleting {
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, cc, method)
		return state{w.Steps(), w.Find(w.Pool)}, errs
	}
}

func of(tenantID string, replaced bool) func(*ft.World) {
	return func(w *ft.World) {
		w.Member(v1alpha1.ClaimJoined, "a1")
		if w.Pool.Status.TenantID = tenantID; !replaced {
			w.Tenant = nil
		}
	}
}

func TestEnsureCreated(t *testing.T) {
	untouched, releasing := state{"a1 Joined", true}, []string{"waiting Releasing"}
	ft.Run(t, calling(false), ft.Cases[state]{
		"a live tenant's pool goes on":    {Given: of("live", true), State: untouched},
		"a deleted tenant's waits":        {Given: of("kept", false), State: untouched, Want: []string{"waiting HostsKept"}, Says: []string{"berth undelete blue"}},
		"a new tenant does not get it":    {Given: of("kept", true), State: untouched, Want: []string{"invalid HostsKept"}, Says: []string{"an earlier tenant blue"}},
		"an unknown tenant is not erased": {Given: of("", false), State: untouched, Want: []string{"waiting HostsKept"}},
		"an erased tenant's is deleted":   {Given: of("erased", false), State: state{Steps: "a1 Joined"}, Want: releasing},
		"or emptied for the new tenant":   {Given: of("erased", true), State: state{"a1 Abandoned", true}, Want: releasing},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true), ft.Cases[state]{"a deletion is not held": {Given: of("kept", false), State: state{"a1 Joined", true}}})
}

func TestPodsGoToANewTenantAtOnce(t *testing.T) {
	ft.Run(t, func(w *ft.World) (v1alpha1.ClaimStep, []*chain.Error) {
		r, err := New(Config{Client: w.Objects.Client, Records: tenantrecord.Records{Objects: w.Objects, Namespace: "berth"}})
		w.Must(err)
		cc := pooltest.Observed(w)
		cc.Former = &controllercontext.Former{Replaced: w.Tenant != nil, Certain: cc.Nodes.Known}
		errs := ft.Call(w, cc, r.EnsureCreated)
		return cc.Object.Status.Nodes[0].Claim.Step, errs
	}, ft.Cases[v1alpha1.ClaimStep]{
		"without one they are kept": {
			Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined); w.Tenant = nil }, State: v1alpha1.ClaimJoined, Want: []string{"waiting HostsKept"},
		},
		"also while it may be the same, rebuilt": {
			Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined); w.Workers.Down = true },
			State: v1alpha1.ClaimJoined, Want: []string{"waiting TenantUnavailable"},
		},
		"then they are released": {
			Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined) }, State: v1alpha1.ClaimAbandoned, Want: []string{"waiting Releasing"},
		},
	})
}
