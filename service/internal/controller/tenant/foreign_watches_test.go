package tenant

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestNeeds(t *testing.T) {
	for name, c := range map[string]struct {
		given func(*tt.World)
		want  []string
	}{
		"a plain tenant": {(*tt.World).Running, nil},
		"each field that names an object": {func(w *tt.World) {
			spec := &w.Tenant.Spec
			spec.Certificates.CASecretName, spec.Audit.PolicyConfigMapName = " CA ", "audit"
			spec.Backup.Destination = &v1alpha1.Destination{EncryptionSecretName: "key"}
			spec.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: "cni"}, {SecretName: "csi"}}
			spec.ControlPlane.Scheduler.ExtraVolumes = []v1alpha1.Volume{{ConfigMapName: "profiles"}}
		}, []string{"team/audit", "team/ca", "team/cni", "team/csi", "team/key", "team/profiles"}},
		"a refused spec no longer names what the tenant runs by": {func(w *tt.World) {
			w.Tenant.Spec.Certificates.CASecretName = "ca"
			w.Running()
			w.Tenant.Spec.Certificates.CASecretName = ""
			w.Set(v1alpha1.ConditionStalled, metav1.ConditionTrue, v1alpha1.ReasonValidationFailed)
		}, []string{freePort, "team/ca"}},
	} {
		w := tt.NewWorld(t)
		c.given(w)
		testenv.Equal(t, name, c.want, sets.List(sets.New(needs(w.Tenant)...)))
	}
}
