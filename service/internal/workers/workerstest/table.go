package workerstest

import (
	"context"
	"fmt"
	"testing"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/testenv"
)

// Case is one row of a resource's table. It wants errors, each as a class and a reason.
type Case[S any] = testenv.Case[*World, []string, S]

// Cases maps to each case the reason why its result is right.
type Cases[S any] = map[string]Case[S]

// Run runs a table. call makes one call of a resource, and returns the state to compare.
func Run[S any](t *testing.T, call func(*World) (S, []*chain.Error), cases Cases[S]) {
	testenv.Run(t, cases, func(t *testing.T) (*World, testenv.Call[[]string, S]) {
		w := NewWorld(t)
		return w, func() ([]string, S, string) {
			w.Start()
			return Seen(call(w))()
		}
	})
}

// Seen is a call that has been made.
func Seen[S any](state S, errs []*chain.Error) testenv.Call[[]string, S] {
	return func() ([]string, S, string) { return testenv.Reasons(errs...), state, fmt.Sprint(errs) }
}

// Call calls a method of a resource, and returns the errors of the pass.
func Call[C interface {
	Report(error)
	Outcome() chain.Outcome
}](w *World, cc C, method func(context.Context, C) error) []*chain.Error {
	cc.Report(method(w.T.Context(), cc))
	return cc.Outcome().Errors
}
