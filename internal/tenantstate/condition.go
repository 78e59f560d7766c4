package tenantstate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Condition returns an object's condition of a type. One that is not set is Unknown, and has no reason.
func Condition(object interface{ GetConditions() []metav1.Condition }, conditionType string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(object.GetConditions(), conditionType), &metav1.Condition{Type: conditionType, Status: metav1.ConditionUnknown})
}

// Steps are the conditions that a first start counts, in the chain's order.
var Steps = []string{
	v1alpha1.ConditionDataStoreReady,
	v1alpha1.ConditionCertificatesReady,
	v1alpha1.ConditionControlPlaneAvailable,
	v1alpha1.ConditionEndpointAvailable,
	v1alpha1.ConditionKubeconfigReady,
	v1alpha1.ConditionControllersActive,
	v1alpha1.ConditionAddonsReady,
}

// Degrading are the conditions that can make a tenant Degraded, the likeliest root cause first.
var Degrading = slices.Insert(slices.Clone(Steps), 2, v1alpha1.ConditionDegraded)
