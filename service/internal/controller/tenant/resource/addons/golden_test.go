package addons

import (
	"testing"

	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestGolden(t *testing.T) {
	tt.EachSample(t, func(t *testing.T, name string, w *tt.World) {
		w.Call(newResource(w).EnsureCreated)
		testenv.Golden(t, name+".yaml", w.Tenants.Contents("addons"))
	})
}
