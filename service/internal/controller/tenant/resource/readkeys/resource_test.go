package readkeys

import (
	"testing"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/restorehold"
)

func newResource(w *tt.World) *Resource {
	w.Adjust = func(cc *controllercontext.Context) { cc.Record, cc.Hold = nil, nil }
	r, err := New(Config{Records: w.Records})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func TestEnsureCreated(t *testing.T) {
	type state struct{ Record, Hold bool }
	observe := func(_ *tt.World, pass tt.Pass) state { return state{pass.Record != nil, pass.Hold != nil} }
	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"new tenant": {Reason: "To have no keys yet is no fault."},
		"running":    {Reason: "Later resources get its keys.", Given: (*tt.World).Running, State: state{Record: true}},
		"being restored": {
			Reason: "Later resources learn of the hold.",
			Given: func(w *tt.World) {
				w.Running()
				record, err := w.Records.Get(t.Context(), w.Context().Name())
				w.Must(err)
				record.Hold = &restorehold.Hold{Name: "restore"}
				w.Must(w.Records.Save(t.Context(), record))
			},
			State: state{Record: true, Hold: true},
		},
		"damaged keyring": {
			Reason: "Nothing runs on a guess, and the tenant is not vouched for.",
			Given: func(w *tt.World) {
				w.Running()
				record := w.Keyring()
				record.Data = nil
				w.Put(record)
			},
			Want: tt.Result{
				Conditions: tt.Conditions{"CertificatesReady": "False KeysMissing", "KubeconfigReady": "Unknown KeysMissing"},
				Errors:     []string{"invalid KeysMissing"}, Stopped: true,
			},
		},
	})
}
