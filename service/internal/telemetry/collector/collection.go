package collector

import (
	"cmp"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
)

// family describes the series of one name. They are counters if that ends in _total, and otherwise gauges.
type family struct {
	name, help string
	labels     []string
}

func describe(name, help string, labels ...string) *family { return &family{name, help, labels} }

// collection takes the series of one scrape. All of them are held until the page is written, so they share their equal labels and values.
type collection struct {
	families map[*family]*dto.MetricFamily
	labels   map[[2]string]*dto.LabelPair
	values   map[float64]*dto.Gauge
}

func newCollection() *collection {
	return &collection{map[*family]*dto.MetricFamily{}, map[[2]string]*dto.LabelPair{}, map[float64]*dto.Gauge{}}
}

// add takes a value for each of the family's labels.
func (c *collection) add(of *family, value float64, labels []string) {
	if c.families[of] == nil {
		c.families[of] = &dto.MetricFamily{Name: &of.name, Help: &of.help, Type: dto.MetricType_GAUGE.Enum()}
	}
	if c.values[value] == nil {
		c.values[value] = &dto.Gauge{Value: new(value)}
	}
	metric := &dto.Metric{Gauge: c.values[value], Label: make([]*dto.LabelPair, len(of.labels))}
	if strings.HasSuffix(of.name, "_total") {
		c.families[of].Type, metric.Gauge, metric.Counter = dto.MetricType_COUNTER.Enum(), nil, &dto.Counter{Value: c.values[value].Value}
	}
	for i, name := range of.labels {
		pair := [2]string{name, labels[i]}
		if c.labels[pair] == nil {
			c.labels[pair] = &dto.LabelPair{Name: &of.labels[i], Value: new(labels[i])}
		}
		metric.Label[i] = c.labels[pair]
	}
	slices.SortFunc(metric.Label, func(a, b *dto.LabelPair) int { return cmp.Compare(a.GetName(), b.GetName()) })
	c.families[of].Metric = append(c.families[of].Metric, metric)
}
