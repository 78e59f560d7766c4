package bootstrap

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestKubeletsVerified(t *testing.T) {
	for name, c := range map[string]struct {
		adjust     func(*controllercontext.Context)
		want, says string
	}{
		"every pod checks":   {func(*controllercontext.Context) {}, "True Available", "only with a certificate from the cluster CA"},
		"no Node":            {func(cc *controllercontext.Context) { cc.Nodes.Items = nil }, "", ""},
		"pods being changed": {func(cc *controllercontext.Context) { cc.RolledOut = false }, "False RollingOut", ""},
		"an earlier node":    {func(cc *controllercontext.Context) { cc.Record.Rotation.UnverifiedKubelets = true }, "False SelfSignedKubelets", "node-a"},
		"a refused request":  {func(cc *controllercontext.Context) { cc.Nodes.Kubelets.Refusal = "a name is taken" }, "False CertificateRefused", "name is taken"},
		"pods of Berth 0.2.0": {
			func(cc *controllercontext.Context) { cc.Object.Status.Components.AdoptedInputs = "a=b" }, "False SelfSignedKubelets", "refresh-components",
		},
		"turned off": {func(cc *controllercontext.Context) {
			cc.Spec.Kubelet.Config = &runtime.RawExtension{Raw: []byte(`{"serverTLSBootstrap": false}`)}
		}, "False Disabled", "spec.kubelet.config"},
	} {
		t.Run(name, func(t *testing.T) {
			w := tt.NewWorld(t)
			w.Joined()
			w.Adjust = func(cc *controllercontext.Context) { cc.RolledOut = true; c.adjust(cc) }
			pass := w.Call(newResource(w).EnsureCreated)
			testenv.Equal(t, "condition", c.want, pass.Result.Conditions["KubeletsVerified"])
			testenv.Says(t, pass.Condition("KubeletsVerified").Message, c.says)
		})
	}
}
