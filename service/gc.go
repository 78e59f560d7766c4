package service

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Most of the heap is caches, so between two collections it may grow by only a fifth. A small heap may grow by
// minGrowth, up to Go's default of twice its size, since it would otherwise be collected several times in each pass.
const (
	minGCPercent = 20
	minGrowth    = 10 << 20
)

func gcPercent(live uint64) int {
	return int(min(max(100*minGrowth/max(live, 1), minGCPercent), 100))
}

// paceCollections keeps GOGC in step with the heap until ctx ends.
func paceCollections(ctx context.Context) {
	live, last := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 0
	wait.Until(func() {
		metrics.Read(live)
		if percent := gcPercent(live[0].Value.Uint64()); percent != last {
			debug.SetGCPercent(percent)
			last = percent
		}
	}, 250*time.Millisecond, ctx.Done())
}
