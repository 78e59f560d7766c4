package space

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 2000) }

// trio has a limit of 100 MiB, is at revision 7, and is led by member a.
func trio(size, inUse int64, full bool) (reports []etcd.Report) {
	for _, name := range []string{"a", "b", "c"} {
		reports = append(reports, etcd.Report{
			Endpoint: name, Leader: name == "a", Revision: 7, Size: size * mebibyte, InUse: inUse * mebibyte, Limit: 100 * mebibyte, Full: full,
		})
	}
	return reports
}

func TestPlan(t *testing.T) {
	rested := func(ago time.Duration, members ...string) memory {
		m := memory{Defragmented: map[string]time.Time{}}
		for _, member := range members {
			m.Defragmented[member] = dt.Now.Add(-ago)
		}
		return m
	}
	only := func(member string) task { return task{Defragment: []string{member}} }
	reclaim := task{Compact: 7, Force: true, Defragment: []string{"b", "c", "a"}}
	for name, c := range map[string]struct {
		reports  []etcd.Report
		memory   memory
		unsteady bool
		want     task
	}{
		"room":                                   {reports: trio(59, 59, false)},
		"little room":                            {reports: trio(60, 60, false), want: task{Compact: 7}},
		"also while a member is down":            {reports: trio(60, 60, false)[:2], unsteady: true, want: task{Compact: 7}},
		"live data is not compacted again":       {reports: trio(70, 70, false), memory: memory{Floor: 61 * mebibyte}},
		"until it has grown by a tenth":          {reports: trio(71, 71, false), memory: memory{Floor: 61 * mebibyte}, want: task{Compact: 7}},
		"a crowded store waits for no backup":    {reports: trio(80, 80, false), want: task{Compact: 7, Force: true}},
		"a small gain":                           {reports: trio(10, 1, false)},
		"a gain of less than half":               {reports: trio(50, 30, false)},
		"a follower is defragmented first":       {reports: trio(50, 20, false), want: only("b")},
		"and the leader last":                    {reports: trio(50, 20, false), memory: rested(time.Minute, "b", "c"), want: only("a")},
		"and none while a member is down":        {reports: trio(50, 20, false), unsteady: true},
		"members rest":                           {reports: trio(50, 20, false), memory: rested(rest-time.Second, "a", "b", "c")},
		"but not with a file near the limit":     {reports: trio(80, 55, false), memory: rested(0, "a", "b", "c"), want: only("b")},
		"a full store is reclaimed":              {reports: trio(100, 100, true), unsteady: true, want: reclaim},
		"and not again while nothing is deleted": {reports: trio(100, 100, true), memory: memory{ReclaimedRevision: 7}},
		"nor at once":                            {reports: trio(100, 100, true), memory: memory{ReclaimedRevision: 6, ReclaimedAt: dt.Now}},
		"but after a while": {
			reports: trio(100, 100, true), memory: memory{ReclaimedRevision: 6, ReclaimedAt: dt.Now.Add(-reclaimInterval)}, want: reclaim,
		},
		"the alarm ends when all have room": {reports: trio(89, 89, true), want: task{Disarm: true}},
		"and not before":                    {reports: append(trio(20, 20, true)[:2], trio(95, 20, true)[2]), want: reclaim},
	} {
		t.Run(name, func(t *testing.T) { testenv.Equal(t, "result", c.want, plan(c.reports, !c.unsteady, c.memory, dt.Now)) })
	}
}

func TestTasksEndInAStoreThatIsLeftAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live := rapid.Int64Range(1, 100).Draw(t, "live")
		inUse := rapid.Int64Range(live, 100).Draw(t, "in use")
		reports := trio(rapid.Int64Range(inUse, 105).Draw(t, "size"), inUse, rapid.Bool().Draw(t, "full"))
		m, now := memory{Defragmented: map[string]time.Time{}}, dt.Now
		for count := 0; ; count++ {
			now = now.Add(rest)
			m.Floor = min(m.Floor, worst(reports).InUse)
			c := plan(reports, true, m, now)
			if c.none() {
				break
			} else if count > 5 || len(c.Defragment) > 1 && !worst(reports).Full {
				t.Fatalf("task %d is %+v", count, c)
			}
			for i := range reports {
				r := &reports[i]
				if c.Compact != 0 {
					r.InUse = live * mebibyte
				}
				if slices.Contains(c.Defragment, r.Endpoint) {
					r.Size = r.InUse
				}
				r.Full = r.Full && !c.Disarm
			}
			m.done(c, worst(reports).InUse, now)
		}
		if all := worst(reports); all.Full && live < roomyUpTo || all.InUse >= max(live+1, lowAt)*mebibyte {
			t.Fatalf("the store ends as %+v", all)
		}
	})
}

func TestSizesFollowClosely(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var shown *resource.Quantity
		for _, bytes := range rapid.SliceOf(rapid.Int64Range(1, 8<<30)).Draw(t, "sizes") {
			next := follow(shown, bytes, 0)
			if off := max(next.Value()-bytes, bytes-next.Value()); off > max(next.Value()/10, 4*mebibyte) {
				t.Fatalf("%s stands for %d", next, bytes)
			}
			if next != shown && follow(next, bytes+mebibyte, 0) != next {
				t.Fatalf("%s does not last", next)
			}
			shown = next
		}
	})
}
