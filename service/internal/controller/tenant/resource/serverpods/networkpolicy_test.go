package serverpods

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestPodsNameNoUserWhereTheClusterAssignsOne(t *testing.T) {
	w := tt.NewWorld(t)
	w.Tenant.Spec = tt.ExtendedSpec()
	w.Addressed()
	w.Tenant.Status.Components.AssignedUserIDs = true
	want := &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}}
	testenv.Equal(t, "the pod's confinement", want, rendering.deployment(w.Context()).Spec.Template.Spec.SecurityContext)
}
