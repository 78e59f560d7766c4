package tenantstate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// ControlPlane names the BerthControlPlane that writes a tenant's spec, or returns "".
func ControlPlane(t metav1.Object) string {
	if owner := metav1.GetControllerOfNoCopy(t); owner != nil && owner.Kind == "BerthControlPlane" {
		return owner.Name
	}
	return ""
}

// Minimum returns the version that a rollout has raised a tenant to, or "".
func Minimum(t metav1.Object) string {
	if version, whole := kubeversion.Whole(t.GetAnnotations()[v1alpha1.MinimumVersionAnnotation]); whole && ControlPlane(t) == "" {
		return version
	}
	return ""
}

// Target is the version that a tenant is to run: the newer of its spec's and its [Minimum].
func Target(t *v1alpha1.TenantCluster) string {
	if asked, _ := kubeversion.Whole(AskedVersion(t)); kubeversion.Compare(Minimum(t), asked) <= 0 {
		return asked
	}
	return Minimum(t)
}
