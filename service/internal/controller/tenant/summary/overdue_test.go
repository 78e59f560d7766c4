package summary

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

// A load balancer that comes late must not make its tenant Failed, with a Warning, at the moment it recovers.
func TestOverdueStepKeepsItsPhaseWhenAFactIsStored(t *testing.T) {
	for phase, given := range map[v1alpha1.TenantPhase]func(*tt.World){
		v1alpha1.TenantProvisioning: (*tt.World).Addressed,
		v1alpha1.TenantUpdating:     upgrading,
	} {
		t.Run(string(phase), func(t *testing.T) {
			w := tt.NewWorld(t)
			given(w)
			summarize(w)
			w.Now = w.Now.Add(lifecycle.UpdateDeadline)
			before := summarize(w)

			storesAFact(w)
			after := summarize(w)
			testenv.Equal(t, "phase", phase, after.Status.Phase)
			testenv.Equal(t, "conditions", before.Status.Conditions, after.Status.Conditions)
		})
	}
}
