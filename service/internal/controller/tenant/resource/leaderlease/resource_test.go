package leaderlease

import (
	"testing"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/restorehold"
)

var stored = key.FirstPrefix(tt.ID) + "/leases/kube-system/kube-controller-manager"

func hasLease(w *tt.World, _ tt.Pass) bool { return w.Store.Rewritable[stored] != nil }

// stopped is a hibernated tenant whose pods have gone, as changed by adjust.
func stopped(adjust func(*controllercontext.Context)) func(*tt.World) {
	return func(w *tt.World) {
		w.Tenant.Spec.Hibernated = true
		w.Running()
		w.Workload, w.Store.Rewritable, w.Adjust = controllercontext.Workload{Exists: true}, map[string][]byte{stored: {1}}, adjust
	}
}

func TestEnsureCreated(t *testing.T) {
	type pass = *controllercontext.Context
	tt.Run(t, func(*tt.World) tt.Method { return new(Resource).EnsureCreated }, hasLease, tt.Cases[bool]{
		"its pods have gone":     {Given: stopped(nil)},
		"a pod is still there":   {Given: stopped(func(cc pass) { cc.Workload.Pods = []controllercontext.Pod{{Leaving: true}} }), State: true},
		"a pod is asked for":     {Given: stopped(func(cc pass) { cc.Workload.ScaledUp = true }), State: true},
		"it is to start":         {Given: stopped(func(cc pass) { cc.Spec.Hibernated = false }), State: true},
		"its store is not ready": {Given: stopped(func(cc pass) { cc.StoreReady = false }), State: true},
		"a move":                 {Given: stopped(func(cc pass) { cc.Record.MovingTo = "other" }), State: true},
		"a restore":              {Given: stopped(func(cc pass) { cc.Hold = &restorehold.Hold{} }), State: true},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(*tt.World) tt.Method { return new(Resource).EnsureDeleted }, hasLease, tt.Cases[bool]{
		"nothing changes": {Given: stopped(nil), State: true},
	})
}
