package validation

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
)

func TestResources(t *testing.T) {
	type spec = v1alpha1.TenantClusterSpec
	containers := map[string]func(*spec) **corev1.ResourceRequirements{
		"spec.controlPlane.scheduler":   func(s *spec) **corev1.ResourceRequirements { return &s.ControlPlane.Scheduler.Resources },
		"spec.controlPlane.sidecars[0]": func(s *spec) **corev1.ResourceRequirements { return &s.ControlPlane.Sidecars[0].Resources },
		"spec.addons.coreDNS":           func(s *spec) **corev1.ResourceRequirements { return &s.Addons.CoreDNS.Resources },
	}
	memory := func(amount string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(amount), corev1.ResourceCPU: resource.MustParse("10m")}
	}
	for _, c := range []struct{ request, limit, fix string }{
		{"64Mi", "64Mi", ""},
		{"0", "1G", ""},
		{"0", "170m", "memory is 170m, which is less than 1Mi"},
		{"512", "1Gi", "no unit means bytes"},
		{"1Gi", "64Mi", "the request for memory is above its limit"},
	} {
		for path, of := range containers {
			err := Resources(edited(extended(func(s *spec) {
				*of(s) = &corev1.ResourceRequirements{Requests: memory(c.request), Limits: memory(c.limit)}
			})))
			if c.fix == "" {
				testenv.Equal(t, path+" is accepted", true, err == nil)
			} else {
				checkRefusal(t, err, path+".resources", c.fix)
			}
		}
	}
}
