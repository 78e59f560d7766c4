package restoretest

import (
	"context"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/source"
	"berth.dev/berth/service/internal/testenv"
)

// Method is EnsureCreated or EnsureDeleted.
type Method = func(context.Context, *controllercontext.Context) error

// Result is what one call of a resource did.
type Result struct {
	// Error is as "invalid NoRoom", with the class "stalled" for a wait that needs the user.
	Error string
	// Wrote is the step that was stored, if the call wrote the status.
	Wrote v1alpha1.RestoreStep
	// Changes are those of [World.Changes].
	Changes []string
	// Found is what the table looks at in the context.
	Found []string
}

// Case is one row of a resource's table. Its name says why the result is right, and it says pieces of the error's message.
type Case = testenv.Case[*World, Result, struct{}]

// Run runs a table. The context has the keyring and the tenant, and until the step Starting the backup.
func Run(t *testing.T, method func(*World) Method, look func(*controllercontext.Context) []string, cases map[string]Case) {
	t.Helper()
	testenv.Run(t, cases, func(t *testing.T) (*World, testenv.Call[Result, struct{}]) {
		w := NewWorld(t)
		ensure := method(w)
		return w, func() (got Result, _ struct{}, said string) {
			w.Put(w.Restore)
			cc, before := controllercontext.New(chain.NewPass(w.Objects.Client, w.Restore, w.Now)), w.State()
			if cc.Record, cc.Tenant = w.Keyring(), w.Tenant(); w.Restore.Status.Step != v1alpha1.RestoreStarting {
				cc.Backup, cc.Source = &w.Backup, source.File{Bucket: w.Bucket, Location: Location}
			}
			cc.Aside = w.Aside()
			if w.Adjust != nil {
				w.Adjust(cc)
			}

			if err := chain.Classify(ensure(log.IntoContext(t.Context(), logr.Discard()), cc)); err != nil {
				if got.Error = string(err.Class) + " " + err.Reason; cc.NeedsUser {
					got.Error = "stalled " + err.Reason
				}
				said = err.Error()
			}
			if cc.Outcome().StatusWritten {
				got.Wrote = cc.Object.Status.Step
			}
			if got.Changes = w.Changes(before); look != nil {
				got.Found = w.Short(look(cc))
			}
			return got, struct{}{}, said
		}
	})
}

// Lines is a short way to write a list.
func Lines(lines ...string) []string { return lines }
