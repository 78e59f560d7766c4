package tunnel

import (
	"testing"

	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestGolden(t *testing.T) {
	tt.EachSample(t, func(t *testing.T, name string, w *tt.World) {
		w.Call(newResource(w).EnsureCreated)
		objects := key.TunnelObjects(w.Tenant)
		for _, object := range objects {
			testenv.Equal(t, object.GetName()+" exists", true, w.Find(object))
		}
		testenv.Golden(t, name+".yaml", objects)
	})
}
