package tenanttest

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/placement"
)

// Keep marks the tenant's keyring as kept. A deleted tenant's leaves the Secret of its name, as in a deletion.
func (w *World) Keep(kept placement.Kept) {
	record := w.Context().Record
	_, err := w.Records.Keep(w.T.Context(), record, kept)
	w.Must(err)
	if kept.Cause == v1alpha1.KeptDeleted {
		w.Must(w.Records.Remove(w.T.Context(), record))
	}
}
