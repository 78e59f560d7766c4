package testenv

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"berth.dev/berth/pkg/chain"
)

// Case is one row of a resource's table. W is the controller's world, R what a call does to its pass, and S what else the table looks at.
type Case[W, R, S any] struct {
	// Reason says why the result is right, unless the case's name does.
	Reason string
	// Given prepares the world.
	Given func(W)
	// Then, if set, changes the world after an earlier call whose result is not judged.
	Then func(W)

	Want  R
	State S
	// Says are pieces of text that the call's messages must hold.
	Says []string
}

// Call calls a resource in a world, and returns what it did, and its messages.
type Call[R, S any] func() (result R, state S, said string)

// Run runs each case in a world of its own, which begin makes.
func Run[W, R, S any](t *testing.T, cases map[string]Case[W, R, S], begin func(*testing.T) (W, Call[R, S]), afterwards ...func(W)) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		t.Run(name, func(t *testing.T) {
			c := cases[name]
			world, call := begin(t)
			if c.Given != nil {
				c.Given(world)
			}
			if c.Then != nil {
				call()
				c.Then(world)
			}
			c.Check(t, call)
			for _, check := range afterwards {
				check(world)
			}
		})
	}
}

// Check compares what a call does with the case.
func (c Case[W, R, S]) Check(t *testing.T, call Call[R, S]) {
	t.Helper()
	result, state, said := call()
	Equal(t, c.Reason+"\nresult", c.Want, result)
	Equal(t, c.Reason+"\nstate", c.State, state)
	Says(t, said, c.Says...)
}

// Reasons returns the class and reason of each error, such as "waiting Pending".
func Reasons(errs ...*chain.Error) (reasons []string) {
	for _, err := range errs {
		reasons = append(reasons, fmt.Sprint(err.Class, " ", err.Reason))
	}
	return reasons
}

// Reporter is a testing.TB, or the T of a property test.
type Reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatal(args ...any)
}

// Equal fails the test if the values differ. An empty list or map equals a nil one.
func Equal[T any](t Reporter, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Says fails the test unless message holds each piece.
func Says(t Reporter, message string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(message, piece) {
			t.Errorf("the message lacks %q:\n%s", piece, message)
		}
	}
}

// Must ends the test on an error.
func Must(t Reporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
