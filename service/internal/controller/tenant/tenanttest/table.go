package tenanttest

import (
	"maps"
	"strings"
	"testing"

	"berth.dev/berth/service/internal/testenv"
)

// Case is one row of a resource's table. S is what the table looks at beyond a [Result].
type Case[S any] = testenv.Case[*World, Result, S]

// Cases maps names to cases. In what a case says, "-ID" stands for a dash and [ID].
type Cases[S any] = map[string]Case[S]

// Run runs a table, and checks of each case that a second pass writes nothing.
func Run[S any](t *testing.T, method func(*World) Method, state func(*World, Pass) S, cases Cases[S]) {
	t.Helper()
	var ensure Method
	testenv.Run(t, cases, func(t *testing.T) (*World, testenv.Call[Result, S]) {
		w := NewWorld(t)
		ensure = method(w)
		return w, func() (Result, S, string) {
			pass := w.Call(ensure)
			return pass.Result, state(w, pass), short(strings.Join(pass.Messages, "\n"))
		}
	}, func(w *World) {
		stored := maps.Clone(w.Store.Tenants)
		testenv.Equal(w.T, "a second pass writes nothing", nil, w.Call(ensure).Result.Writes)
		testenv.Equal(w.T, "a second pass leaves the store alone", stored, w.Store.Tenants)
	})
}
