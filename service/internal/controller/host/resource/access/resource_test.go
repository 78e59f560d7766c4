package access

import (
	"context"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/host/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// calling runs the calls in order, and returns the writes of the last.
func calling(calls ...func(*Resource, context.Context, *controllercontext.Context) error) func(*ft.World) ([]string, []*chain.Error) {
	return func(w *ft.World) ([]string, []*chain.Error) {
		r, err := New(Config{Objects: w.Objects})
		w.Must(err)
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Hosts[0], w.Now))
		for _, call := range calls {
			w.Calls = nil
			cc.Report(call(r, context.Background(), cc))
		}
		return w.Writes(), cc.Outcome().Errors
	}
}

func host(w *ft.World) { w.Free("a1") }

func taken(w *ft.World) {
	w.Others = []client.Object{&rbacv1.Role{ObjectMeta: hostkey.Named(w.Free("a1"))}}
}

func TestEnsureCreated(t *testing.T) {
	ft.Run(t, calling((*Resource).EnsureCreated), ft.Cases[[]string]{
		"a host gets an identity":                     {Given: host, State: []string{"create Lease", "create Role", "create RoleBinding", "create ServiceAccount"}},
		"another's Role is neither changed nor bound": {Given: taken, Want: []string{"invalid NameTaken"}, State: []string{"create Lease"}},
	})
	ft.Run(t, calling((*Resource).EnsureCreated, (*Resource).EnsureCreated), ft.Cases[[]string]{"a second pass writes nothing": {Given: host}})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling((*Resource).EnsureCreated, (*Resource).EnsureDeleted), ft.Cases[[]string]{
		"the rights go first": {Given: host, State: []string{"delete RoleBinding", "delete ServiceAccount", "delete Role", "delete Lease"}},
	})
	ft.Run(t, calling((*Resource).EnsureDeleted), ft.Cases[[]string]{"another's Role stays": {Given: taken}})
}
