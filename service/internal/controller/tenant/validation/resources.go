package validation

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/podspec"
)

// Resources checks those of every container. It is for an edit, since a stored spec may run in spite of a request that is too small.
func Resources(spec *v1alpha1.TenantClusterSpec) error {
	var found problems
	check := func(container *field.Path, given *corev1.ResourceRequirements) {
		if err := podspec.CheckResources(given); err != nil {
			found.add(container.Child("resources"), "%v", err)
		}
	}
	for _, component := range Components(&spec.ControlPlane) {
		check(component.Path, component.Resources)
	}
	for i, sidecar := range spec.ControlPlane.Sidecars {
		check(planePath.Child("sidecars").Index(i), sidecar.Resources)
	}
	check(specPath.Child("addons", "coreDNS"), spec.Addons.CoreDNS.Resources)
	return found.err()
}
