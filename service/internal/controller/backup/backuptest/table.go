package backuptest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/testenv"
)

// Method is EnsureCreated or EnsureDeleted of one resource.
type Method func(context.Context, *controllercontext.Context) error

// Result is all that one call of a resource did to its pass.
type Result struct {
	Phase v1alpha1.TaskPhase
	// Error is a class and a reason, such as "waiting Pending".
	Error                                   string
	StatusWritten, Cancelled, FinalizerKept bool
	RequeueAfter                            time.Duration
}

// Cases maps to each case the reason why its result is right. S is what the table looks at beyond a [Result].
type Cases[S any] = map[string]testenv.Case[*World, Result, S]

// Run runs a table. method is called after a case's Given. A case says pieces of the error's text, or of a condition's.
func Run[S any](t *testing.T, method func(*World) Method, state func(*World, *controllercontext.Context) S, cases Cases[S]) {
	testenv.Run(t, cases, func(t *testing.T) (*World, testenv.Call[Result, S]) {
		w := NewWorld(t)
		return w, func() (Result, S, string) {
			w.Put(w.Backup)
			cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Backup, Now))
			err := chain.Classify(method(w)(t.Context(), cc))
			outcome, said := cc.Outcome(), fmt.Sprint(cc.Object.Status.Conditions)
			got := Result{
				Phase: cc.Object.Status.Phase, RequeueAfter: outcome.RequeueAfter, FinalizerKept: outcome.FinalizerKept,
				StatusWritten: outcome.StatusWritten, Cancelled: outcome.Cancelled && !outcome.StatusWritten,
			}
			if err != nil {
				got.Error, said = testenv.Reasons(err)[0], err.Error()
			}
			return got, state(w, cc), said
		}
	})
}
