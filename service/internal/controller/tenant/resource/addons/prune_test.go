package addons

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
)

func TestOwnAddonsAreNotPrunedTooEarly(t *testing.T) {
	tunnelOff := func(w *tt.World) {
		w.Tenant.Spec.Addons.Konnectivity.Enabled, w.Tenant.Status.Tunnel = new(false), v1alpha1.TunnelStatus{}
	}
	for name, c := range map[string]struct {
		given func(*tt.World)
		held  bool
	}{
		"all is known":                     {func(*tt.World) {}, false},
		"nodes, and a status that is new":  {func(w *tt.World) { w.Tenant.Status.Tunnel = v1alpha1.TunnelStatus{} }, true},
		"the same, before they are listed": {func(w *tt.World) { w.Tenant.Status.Tunnel, w.Tenants.Pending = v1alpha1.TunnelStatus{}, true }, true},
		"no node":                          {func(w *tt.World) { w.Tenant.Status.Tunnel = v1alpha1.TunnelStatus{}; w.Tenants.Run() }, false},
		"tunnel off, an old pod remains":   {func(w *tt.World) { tunnelOff(w); w.Workload.Pods[0].Template = "old" }, true},
		"tunnel off, pods replaced":        {tunnelOff, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := tt.NewWorld(t)
			w.Joined()
			c.given(w)
			w.Call(afterBootstrap(w))
			testenv.Equal(t, "pruning is held back", c.held, w.Tenants.Sets["addons"].Incomplete)
		})
	}
}

func TestWhatIsKeptIsNamed(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	w.Tenant.Spec.Addons.AllowPrune = []string{"Namespace/old"}
	w.Tenants.Outcomes["addons"] = tenantapi.Outcome{MakerUnknown: "Deployment/kube-system/coredns"}
	w.Tenants.Outcomes["manifests"] = tenantapi.Outcome{HoldData: "Namespace/shop", MakerUnknown: "ClusterRole/reader"}
	testenv.Equal(t, "message", []string{"The addons and manifests are applied (objects from manifests: 0). " +
		"Kept, since data may go with them: Namespace/shop. To prune one, add it to spec.addons.allowPrune. " +
		"Kept, since Berth cannot tell whether it made them: Deployment/kube-system/coredns, ClusterRole/reader. " +
		"Delete each in the tenant, or remove its label berth.dev/set."}, w.Call(afterBootstrap(w)).Messages)
	testenv.Equal(t, "names handed over", []string{"Namespace/old"}, w.Tenants.Sets["manifests"].AllowPrune)
}
