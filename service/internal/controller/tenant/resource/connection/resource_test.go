package connection

import (
	"testing"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
)

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Tenants: w.Tenants})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func TestEnsureCreated(t *testing.T) {
	type state struct {
		Service   string
		Connected bool
		Followed  string
	}
	observe := func(w *tt.World, pass tt.Pass) state {
		return state{w.Tenants.Sessions[pass.Name()].Service, pass.Connected, w.Tenants.Followed}
	}
	probed := func(access *tenantapi.Access, unreachable bool) func(*tt.World) {
		return func(w *tt.World) {
			w.Placed()
			w.Tenants.Connect(w.Context().Name(), tenantapi.Access{Service: "old"})
			w.Adjust = func(cc *controllercontext.Context) {
				cc.Connected, cc.Access, cc.Unreachable = false, access, unreachable
			}
		}
	}
	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"it answers": {
			Reason: "Later resources can work inside it, and its store tells what needs repair.",
			Given:  probed(&tenantapi.Access{Service: "new"}, false),
			State:  state{"new", true, key.FirstPrefix(tt.ID)},
		},
		"probe under way":    {Reason: "An open session stays, but nothing new is handed to it.", Given: probed(nil, false), State: state{Service: "old"}},
		"it does not answer": {Reason: "What the session knew must not vouch for the tenant.", Given: probed(nil, true)},
	})
}
