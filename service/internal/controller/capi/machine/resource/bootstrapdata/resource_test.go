package bootstrapdata

import (
	"testing"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func calling(deleting bool) func(*ct.World) (string, []*chain.Error) {
	return func(w *ct.World) (string, []*chain.Error) {
		cc := w.MachineContext()
		cc.Version, cc.CloudConfig = "", ""
		errs := ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Live: w.Objects.Live})))
		return cc.Version + cc.CloudConfig, errs
	}
}

func TestEnsureCreated(t *testing.T) {
	waits, invalid := []string{"waiting WaitingForBootstrapData"}, []string{"invalid ValidationFailed"}
	ct.Run(t, calling(false), ct.Cases[string]{
		"a version needs no v": {Given: func(w *ct.World) { w.Machine.Spec.Version = "1.34.3" }, State: ft.Version + ct.CloudConfig},
		"but must be there": {
			Given: func(w *ct.World) { w.Machine.Spec.Version = "" }, Want: invalid, Says: []string{"spec.version of Machine worker"},
		},
		"the data is not named yet":       {Given: func(w *ct.World) { w.Machine.Spec.Bootstrap.DataSecretName = nil }, Want: waits},
		"or does not exist":               {Given: func(w *ct.World) { w.Data = nil }, Want: waits, Says: []string{"Secret data"}},
		"it is not needed after the join": {Given: func(w *ct.World) { w.Data, w.BerthMachine.Spec.ProviderID = nil, "berth://a1" }},
		"a host runs no control plane": {
			Given: func(w *ct.World) { w.Machine.Labels[clusterv1.MachineControlPlaneLabel] = "" }, Want: invalid, Says: []string{"only workers"},
		},
		"an unsupported key is named": {
			Given: func(w *ct.World) { w.Data.Data["value"] = []byte(ct.CloudConfig + "ntp: {enabled: true}") },
			Want:  []string{"invalid UnsupportedBootstrapData"}, Says: []string{`key "ntp"`},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[string]{"the data may be gone": {Given: func(w *ct.World) { w.Data = nil }}})
}
