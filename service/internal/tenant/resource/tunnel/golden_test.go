package tunnel

import (
	"testing"

	"berth.dev/berth/service/internal/tenant/key"
	tt "berth.dev/berth/service/internal/tenant/tenanttest"
)

func TestRevision1(t *testing.T) {
	tt.EachSample(t, 1, func(t *testing.T, name string, w *tt.World) {
		w.Call(newResource(w).EnsureCreated)
		objects := key.TunnelObjects(w.Tenant)
		for _, object := range objects {
			tt.Equal(t, object.GetName()+" exists", true, w.Find(object))
		}
		tt.Golden(t, "revision-1/"+name+".yaml", objects)
	})
}
