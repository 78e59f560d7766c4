package chain_test

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"berth.dev/berth/pkg/chain"
)

func TestMetrics(t *testing.T) {
	r := newRig(t, live, func(_ context.Context, p *pass) error {
		p.Report(chain.Waiting("Slow", "slow"))
		p.Report(errConflict)
		return chain.Invalid("Bad", "bad")
	})
	// The registry outlives a test.
	r.config.Name = rand.Text()
	reconcile := r.start(t)
	reconcile()
	reconcile()

	families, err := metrics.Registry.Gather()
	must(t, err)
	got := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			words := []string{family.GetName()}
			for _, label := range series.GetLabel() {
				words = append(words, label.GetName()+"="+label.GetValue())
			}
			if i := slices.Index(words, "controller="+r.config.Name); i >= 0 {
				got[strings.Join(slices.Delete(words, i, i+1), " ")] = series.GetCounter().GetValue() + float64(series.GetHistogram().GetSampleCount())
			}
		}
	}
	expect(t, map[string]float64{
		"berth_resource_duration_seconds method=EnsureCreated resource=a":  2,
		"berth_resource_duration_seconds method=EnsureCreated resource=b":  2,
		"berth_resource_errors_total class=waiting reason=Slow resource=b": 2,
		"berth_resource_errors_total class=invalid reason=Bad resource=b":  2,
	}, got)
}
