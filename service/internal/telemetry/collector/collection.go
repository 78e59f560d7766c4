package collector

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// collection takes the series of one scrape. A registry holds all of them until the page is written, so they share their equal labels.
type collection struct {
	metrics chan<- prometheus.Metric
	// labels maps a name and a value to their *dto.LabelPair.
	labels sync.Map
}

func (s *collection) add(metric prometheus.Metric) { s.metrics <- sharing{metric, s} }

type sharing struct {
	prometheus.Metric
	all *collection
}

// Write implements [prometheus.Metric].
func (m sharing) Write(out *dto.Metric) error {
	err := m.Metric.Write(out)
	for i, label := range out.Label {
		first, _ := m.all.labels.LoadOrStore([2]string{label.GetName(), label.GetValue()}, label)
		out.Label[i] = first.(*dto.LabelPair)
	}
	return err
}
