package tenantstate

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition returns an object's condition of a type. One that is not set is Unknown, and has no reason.
func Condition(object interface{ GetConditions() []metav1.Condition }, conditionType string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(object.GetConditions(), conditionType), &metav1.Condition{Type: conditionType, Status: metav1.ConditionUnknown})
}
