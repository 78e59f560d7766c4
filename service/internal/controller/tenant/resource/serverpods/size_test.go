package serverpods

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestMemoryLimitFollowsTheQuota(t *testing.T) {
	for quota, want := range map[string]string{"2Mi": "16Gi", "512Mi": "16Gi", "513Mi": "32Gi", "1Gi": "32Gi", "1Ti": "32Ti"} {
		limits := size{"1", "1", 32}.resources(nil, v1alpha1.DataStoreChoice{Quota: new(resource.MustParse(quota))}).Limits
		testenv.Equal(t, quota, want, limits.Memory().String())
	}
}

func TestSoftLimitFollowsTheUsersLimit(t *testing.T) {
	limited := corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("1G")}}
	testenv.Equal(t, "with a limit", []corev1.EnvVar{{Name: "GOMEMLIMIT", Value: "900000000"}}, collectorEnv(0, limited))
	testenv.Equal(t, "without one", nil, collectorEnv(0, corev1.ResourceRequirements{}))
}

func TestProgramsKeepUpstreamsCachesAndRuntime(t *testing.T) {
	w := tt.NewWorld(t)
	w.Addressed()
	for _, container := range rendering.deployment(w.Context()).Spec.Template.Spec.Containers {
		testenv.Equal(t, container.Name+" has a flag for watch caches", false, strings.Contains(strings.Join(container.Command, " "), "watch-cache"))
		for _, variable := range container.Env {
			testenv.Equal(t, container.Name+" sets "+variable.Name, false, variable.Name == "GOGC" || variable.Name == "GOMAXPROCS")
		}
	}
}
