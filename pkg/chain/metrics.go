package chain

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	resourceDuration = promauto.With(metrics.Registry).NewHistogramVec(prometheus.HistogramOpts{
		Name:    "berth_resource_duration_seconds",
		Help:    "Time spent in one call of a chain's resource.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
	}, []string{"controller", "resource", "method"})

	resourceErrors = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{
		Name: "berth_resource_errors_total",
		Help: "Errors that a chain's resource returned or reported.",
	}, []string{"controller", "resource", "class", "reason"})
)
