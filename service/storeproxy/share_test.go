package storeproxy

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// TestBusyTenantsLeaveRoom simulates a store that keeps ten minutes of history, in steps of ten seconds.
func TestBusyTenantsLeaveRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const write, step = 1 << 20, 10 * time.Second
		limit := rapid.Int64Range(512<<20, 2<<30).Draw(t, "limit")
		inUse, now := rapid.Int64Range(0, limit/2).Draw(t, "live"), time.Unix(0, 0)
		busy := make([]queue, rapid.IntRange(1, 8).Draw(t, "tenants"))
		kept := make([]int64, historyTime/step)
		for i := range 3 * len(kept) {
			now, inUse, kept[i%len(kept)] = now.Add(step), inUse-kept[i%len(kept)], 0
			for tenant := range busy {
				for busy[tenant].add(now, 0, 0) <= allowance(limit, inUse, false) {
					busy[tenant].add(now, write, 0)
					inUse, kept[i%len(kept)] = inUse+write, kept[i%len(kept)]+write
				}
			}
			if inUse > limit*9/10 {
				t.Fatalf("after %d steps the store has %d of %d", i, inUse, limit)
			}
		}
	})
}

// TestRateHoldsOnlyBesideANeighbour runs on a simulated clock.
func TestRateHoldsOnlyBesideANeighbour(t *testing.T) {
	for name, c := range map[string]struct {
		writer string
		leases bool
		want   time.Duration
	}{
		"alone":                {writer: "busy"},
		"neighbour's leases":   {writer: "quiet", leases: true},
		"neighbour that works": {writer: "quiet", want: 4 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			store := &space{limit: 8 << 30}
			busy, start := newShare("busy", store), time.Now()
			for range 16 {
				store.written(c.writer, c.leases, 1, time.Now())
				_, err := busy.take(t.Context(), t.Context(), false, 1<<20-writeCost)
				must(t, err)
				busy.written(false, 1<<20)
			}
			if took := time.Since(start).Round(time.Millisecond); took != c.want {
				t.Errorf("%s: 16 MiB took %s, want %s", name, took, c.want)
			}
		})
	}
}

func TestWriteThatWaitsForRoomFollowsItsTenant(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := newShare("busy", &space{limit: 64 << 20})
		busy.written(false, 60<<20)
		_, err := busy.take(t.Context(), t.Context(), true, 1000)
		must(t, err)
		session, end := context.WithTimeout(t.Context(), time.Second)
		defer end()
		_, err = busy.take(t.Context(), session, false, 1000)
		expect(t, true, errors.Is(err, errStale))
	})
}
