package collector

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// maxConditions bounds an object's series, whoever else writes conditions. Berth's own are fewer.
const maxConditions = 32

func paused(conditions []metav1.Condition) bool {
	return meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionPaused)
}

// series writes the metrics of one object. Its methods write nothing for a nil value.
type series struct {
	metrics *collection
	// object holds the values of the labels that name the object, which come first.
	object []string
}

func (s series) gauge(desc *family, value float64, labels ...string) {
	s.metrics.add(desc, value, slices.Concat(s.object, labels))
}

func (s series) bytes(desc *family, size *resource.Quantity) {
	if size != nil {
		s.gauge(desc, size.AsApproximateFloat64())
	}
}

func (s series) timestamp(desc *family, at *metav1.Time, labels ...string) {
	if at != nil {
		s.gauge(desc, float64(at.Unix()), labels...)
	}
}

func (s series) phase(desc *family, phase string) {
	if phase != "" {
		s.gauge(desc, 1, phase)
	}
}

// conditions gives a paused object only the condition that says so. The others are as last seen.
func (s series) conditions(desc *family, conditions []metav1.Condition) {
	if paused(conditions) {
		conditions = []metav1.Condition{*meta.FindStatusCondition(conditions, v1alpha1.ConditionPaused)}
	}
	for _, c := range conditions[:min(len(conditions), maxConditions)] {
		s.gauge(desc, 1, c.Type, string(c.Status), c.Reason)
	}
}
