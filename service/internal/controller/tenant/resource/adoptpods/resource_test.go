package adoptpods

import (
	"testing"
	"time"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

type state struct{ Pending, Adopted bool }

func observe(w *tt.World, pass tt.Pass) state {
	return state{w.Tenant.Status.Components.Revision != 0, pass.Adopted()}
}

func of020(w *tt.World) {
	w.Running()
	w.Tenant.Status.Components.Revision = 2
}

func TestEnsureCreated(t *testing.T) {
	tt.Run(t, func(*tt.World) tt.Method { return new(Resource).EnsureCreated }, observe, tt.Cases[state]{
		"pods of this release": {Reason: "They record their own inputs.", Given: (*tt.World).Running},
		"pods of 0.2.0":        {Reason: "Their inputs are stored before any can change.", Given: of020, Want: tt.Stored, State: state{Adopted: true}},
		"store not open": {
			Reason: "Its endpoints are an input, to be added later.",
			Given:  func(w *tt.World) { of020(w); w.Adjust = func(cc *controllercontext.Context) { cc.Store = nil } },
			Want:   tt.Stored,
			State:  state{Pending: true, Adopted: true},
		},
		"version not applied": {
			Reason: "Kept pods would never reach it.",
			Given:  func(w *tt.World) { of020(w); w.Tenant.Status.StepVersion = "v1.35.0" },
		},
		"address not applied": {
			Reason: "Kept pods would never serve it.",
			Given:  func(w *tt.World) { of020(w); w.Workload.Pods[0].Hosts = nil },
		},
		"an input changes later": {
			Reason: "All of the pods are replaced together.",
			Given:  of020,
			Then:   func(w *tt.World) { w.Tenant.Spec.Addons.CoreDNS.ExtraCorefile = "example.com {}" },
			Want:   tt.Result{RequeueAfter: time.Nanosecond},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(*tt.World) tt.Method { return new(Resource).EnsureDeleted }, observe, tt.Cases[state]{
		"pods of 0.2.0": {Reason: "There is nothing to keep.", Given: func(w *tt.World) { of020(w); w.Terminating() }, State: state{Pending: true}},
	})
}
