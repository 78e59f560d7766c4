package takeup

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/placement"
)

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Records: w.Records})
	w.Must(err)
	return r
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[bool]{
		"running tenant": {Reason: "There is nothing to undo.", Given: func(w *tt.World) { w.Running(); w.Terminating() }},
	})
}

// observe reports whether the stored keyring is marked as kept.
func observe(w *tt.World, _ tt.Pass) bool {
	record := w.Context().Record
	return record != nil && record.Kept != nil
}

func TestEnsureCreated(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[bool]{
		"no keys":        {Reason: "A new tenant has nothing to take up.", Given: (*tt.World).Placed},
		"running tenant": {Reason: "A converged tenant costs no write.", Given: (*tt.World).Running},
		"retained data": {
			Reason: "It is in use again, so nothing may purge it.",
			Given:  func(w *tt.World) { w.Running(); w.Keep(placement.Kept{Cause: v1alpha1.KeptRetained}) },
			Want:   tt.Result{Writes: []string{"update Secret keyring"}},
		},
	})
}
