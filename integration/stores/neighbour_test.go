//go:build e2e

package stores_test

import (
	"testing"
	"time"

	"berth.dev/berth/integration/internal/e2e"
)

// BenchmarkNeighbour times a quiet tenant's writes through its real API server, alone and beside 16 writers of another tenant.
// On a small machine the two API servers also compete for the processor.
func BenchmarkNeighbour(b *testing.B) {
	namespace := e2e.Namespace(b, "neighbour")
	quiet, busy := e2e.Create(b, namespace, "quiet", onStore("default")), e2e.Create(b, namespace, "busy", onStore("default"))
	config, other := quiet.AwaitReady(b).Config(b), busy.AwaitReady(b).Config(b)
	sample := func() float64 {
		writer := e2e.StartWriter(b, config, 1000, 20*time.Millisecond)
		time.Sleep(20 * time.Second)
		return writer.Finish(b).Seconds() * 1000
	}
	time.Sleep(10 * time.Second)
	for b.Loop() {
		b.ReportMetric(sample(), "p99-alone-ms")
		var writers []*e2e.Writer
		for range 16 {
			writers = append(writers, e2e.StartWriter(b, other, 100_000, 0))
		}
		b.ReportMetric(sample(), "p99-beside-ms")
		for _, writer := range writers {
			writer.Finish(b)
		}
	}
}
