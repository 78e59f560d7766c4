package nodespec_test

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestDeployments(t *testing.T) {
	settings := pooltest.Settings
	settings.RuntimeClass, settings.UserNamespaces, settings.KVMGroup, settings.NodeSelector = "kata", true, 36, map[string]string{"role": "workers"}
	for name, of := range map[string]func(*ft.World){"pod": pooltest.OfPods, "microvm": pooltest.OfMicroVMs} {
		w := ft.NewWorld(t)
		of(w)
		renderer := nodespec.Renderer{Settings: settings, Pool: w.Pool, Tenant: w.Tenant}
		testenv.Golden(t, name+".yaml", []any{renderer.Deployment(*pooltest.Claimed(w, v1alpha1.ClaimJoined)), renderer.ImageCheck(ft.Version)})
	}
}

func TestWhatReplacesANode(t *testing.T) {
	for name, c := range map[string]struct {
		edit     func(*ft.World)
		replaces bool
	}{
		"more memory": {func(w *ft.World) { w.Pool.Spec.MicroVMs.Memory = new(resource.MustParse("4Gi")) }, true},
		"emulation":   {func(w *ft.World) { w.Pool.Spec.MicroVMs.Emulation = true }, true},
		"a refresh":   {func(w *ft.World) { w.Tenant.Status.Components.Refresh = "now" }, true},
		"another CNI": {func(w *ft.World) { w.Tenant.Spec.Addons.CNI.Enabled = new(false) }, true},
		"the defaults": {func(w *ft.World) {
			w.Pool.Spec.MicroVMs.CPUs, w.Pool.Spec.MicroVMs.Memory = 2, new(resource.MustParse("2048Mi"))
		}, false},
		"a larger disk": {func(w *ft.World) { w.Pool.Spec.MicroVMs.Disk = new(resource.MustParse("1Ti")) }, false},
		"a mirror":      {func(w *ft.World) { w.Pool.Spec.RegistryMirrors = map[string]v1alpha1.MirrorURL{"a": "b"} }, false},
	} {
		w := ft.NewWorld(t)
		pooltest.OfMicroVMs(w)
		before := nodespec.Template(w.Pool, w.Tenant)
		c.edit(w)
		testenv.Equal(t, name, c.replaces, before != nodespec.Template(w.Pool, w.Tenant))
	}
}
