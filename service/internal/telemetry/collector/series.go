package collector

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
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

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// series writes the metrics of one object. Its methods write nothing for a nil value.
type series struct {
	metrics *collection
	// object holds the values of the labels that name the object, which come first.
	object []string
}

func (s series) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, value, slices.Concat(s.object, labels)...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	s.metrics.add(metric)
}

func (s series) bytes(desc *prometheus.Desc, size *resource.Quantity) {
	if size != nil {
		s.gauge(desc, size.AsApproximateFloat64())
	}
}

func (s series) timestamp(desc *prometheus.Desc, at *metav1.Time, labels ...string) {
	if at != nil {
		s.gauge(desc, float64(at.Unix()), labels...)
	}
}

func (s series) phase(desc *prometheus.Desc, phase string) {
	if phase != "" {
		s.gauge(desc, 1, phase)
	}
}

// conditions gives a paused object only the condition that says so. The others are as last seen.
func (s series) conditions(desc *prometheus.Desc, conditions []metav1.Condition) {
	if paused(conditions) {
		conditions = []metav1.Condition{*meta.FindStatusCondition(conditions, v1alpha1.ConditionPaused)}
	}
	for _, c := range conditions[:min(len(conditions), maxConditions)] {
		s.gauge(desc, 1, c.Type, string(c.Status), c.Reason)
	}
}
