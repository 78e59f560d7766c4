package addons

import (
	"testing"

	tt "berth.dev/berth/service/internal/tenant/tenanttest"
)

func TestRevision1(t *testing.T) {
	tt.EachSample(t, 1, func(t *testing.T, name string, w *tt.World) {
		w.Call(newResource(w).EnsureCreated)
		tt.Golden(t, "revision-1/"+name+".yaml", w.Tenants.Contents("addons"))
	})
}
