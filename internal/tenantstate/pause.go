package tenantstate

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// PauseAnnotations pause an object of any of Berth's kinds. Each has a test of its value.
var PauseAnnotations = map[string]func(value string) bool{
	v1alpha1.PausedAnnotation:           func(value string) bool { return !strings.EqualFold(strings.TrimSpace(value), "false") },
	v1alpha1.ClusterAPIPausedAnnotation: func(string) bool { return true },
}

// PausedBy reports whether one of [PauseAnnotations] pauses an object.
func PausedBy(object metav1.Object, annotation string) bool {
	value, set := object.GetAnnotations()[annotation]
	return set && PauseAnnotations[annotation](value)
}

// PausedByOwner reports whether the operator has paused a tenant along with its Cluster or its BerthControlPlane.
func PausedByOwner(t *v1alpha1.TenantCluster) bool {
	return Condition(t, v1alpha1.ConditionPaused).Reason == v1alpha1.ReasonOwnerPaused
}

// Annotated reports whether any of [PauseAnnotations] pauses an object.
func Annotated(object metav1.Object) bool {
	return PausedBy(object, v1alpha1.PausedAnnotation) || PausedBy(object, v1alpha1.ClusterAPIPausedAnnotation)
}

// Paused reports whether anything pauses a tenant.
func Paused(t *v1alpha1.TenantCluster) bool { return Annotated(t) || PausedByOwner(t) }
