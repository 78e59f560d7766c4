package tenanttest

import (
	"testing"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EachSample calls render for the tenants that golden files show: "minimal", "full" and "ipv6".
// Each has a Node. Each key stands in for itself by name, so a file shows which keys go where.
func EachSample(t *testing.T, render func(t *testing.T, name string, w *World)) {
	t.Helper()
	for name, given := range map[string]func(*World){
		"minimal": (*World).Joined,
		"full":    func(w *World) { w.Tenant.Spec = FullSpec(); w.Joined() },
		"ipv6":    (*World).JoinedOverIPv6,
	} {
		t.Run(name, func(t *testing.T) {
			w := NewWorld(t)
			given(w)
			w.Adjust = func(cc *controllercontext.Context) {
				// The simulated proxies have a new CA in each run.
				cc.ProxyCA = nil
				for file := range cc.Record.Keys {
					cc.Record.Keys[file] = []byte("<" + file + ">")
				}
			}
			render(t, name, w)
		})
	}
}
