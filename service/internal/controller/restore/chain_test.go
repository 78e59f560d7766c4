package restore

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

const (
	completed  = "Complete Complete False False"
	keptAtHome = "+ kept home/b/1 v1.35.0 Replaced"
)

func restored(store, prefix, key string) []string {
	at := "+ " + store + " " + prefix
	return rt.Lines(at+"/a=then", at+"/events/e=then for 90", at+"/secrets/s="+key+"(then)")
}

var scenarios = map[string]struct {
	given func(*rt.World)
	want  []string
}{
	"in place": {func(*rt.World) {}, slices.Concat(
		rt.Lines("- keyring home/b/1 v1.35.0 of b"), restored("home", "/b/2", "key-2"), rt.Lines(keptAtHome, "+ keyring home/b/2 v1.34.3 of b"),
	)},
	"to another store": {func(w *rt.World) { w.Restore.Spec.DataStoreName = "other" }, slices.Concat(
		rt.Lines("- home admits b", "- keyring home/b/1 v1.35.0 of b", "- tenant v1.35.0 home"),
		rt.Lines(keptAtHome, "+ keyring other/b/2 v1.34.3 of b"), restored("other", "/b/2", "key-2"),
		rt.Lines("+ other admits b", "+ other records team/blue as b", "+ tenant v1.35.0 other"),
	)},
	"of a deleted tenant": {func(w *rt.World) { w.Erase(); w.Restore.Spec.DataStoreName = "other" }, slices.Concat(
		rt.Lines("+ keyring other/NEW/1 v1.34.3 of b"), restored("other", "/NEW/1", "key-1"),
		rt.Lines("+ other admits NEW", "+ other records team/blue as NEW", "+ tenant v1.34.3"),
	)},
	"in a store that outlived its management cluster": {func(w *rt.World) { w.Outlive(1) }, slices.Concat(
		restored("home", "/b/2", "key-1"), rt.Lines("+ kept home/b/1 v1.34.3 Replaced", "+ keyring home/b/2 v1.34.3 of b", "+ tenant v1.34.3"),
	)},
}

func TestRestoreRunsOnce(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			s := newSimulation(t, scenario.given)
			before := s.State()
			// Each pass is a new operator's.
			s.runUntil(func() bool { s.restart(); return false })
			testenv.Equal(t, "changes", scenario.want, s.Changes(before))
			testenv.Equal(t, "outcome", completed, s.outcome())
			testenv.Equal(t, "events", rt.Lines("Normal Complete"), s.events)

			s.Fill(rt.Blue, s.Restore.Status.DataStore, "since")
			before = s.State()
			s.restart()
			s.pass()
			testenv.Equal(t, "writes of a later pass", 0, s.writes)
			s.delete()
			s.run()
			testenv.Equal(t, "changes after the end", nil, s.Changes(before))
		})
	}
}

// swept are the scenarios that between them make every call that the others do.
var swept = []string{"to another store", "of a deleted tenant"}

// eachCall runs try with each call failing in turn, before and after it takes effect, until try makes no more calls.
func eachCall(t *testing.T, try func(failAt int, lost bool) *simulation) {
	for failAt := 1; !t.Failed(); failAt++ {
		if s := try(failAt, false); s.calls < failAt {
			return
		} else if !s.failedRead {
			try(failAt, true)
		}
	}
}

func TestEachCallOfARestoreFails(t *testing.T) {
	for _, name := range swept {
		scenario := scenarios[name]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachCall(t, func(failAt int, lost bool) *simulation {
				s := newSimulation(t, scenario.given)
				before, what := s.State(), fmt.Sprintf("call %d, lost %t", failAt, lost)
				s.failAt, s.lost = failAt, lost
				s.run()
				testenv.Equal(t, what, scenario.want, s.Changes(before))
				testenv.Equal(t, what, completed, s.outcome())
				return s
			})
		})
	}
}

func TestEachCallOfADeletionFails(t *testing.T) {
	for _, name := range append(swept, "in place") {
		scenario := scenarios[name]
		t.Run(name+", while it copies", func(t *testing.T) {
			t.Parallel()
			eachCall(t, func(failAt int, lost bool) *simulation {
				s := newSimulation(t, scenario.given)
				before := s.State()
				s.runUntil(func() bool { return s.Restore.Status.Step == v1alpha1.RestoreCopying })
				s.Fill(rt.Blue, s.Restore.Status.DataStore, "half")
				s.delete()
				s.failAt, s.lost, s.calls = failAt, lost, 0
				s.run()
				testenv.Equal(t, fmt.Sprintf("call %d, lost %t", failAt, lost), nil, s.Changes(before))
				return s
			})
		})
	}
	for name, want := range map[string][]string{"to another store": scenarios["to another store"].want, "of a deleted tenant": nil} {
		t.Run(name+", after the switch", func(t *testing.T) {
			t.Parallel()
			eachCall(t, func(failAt int, lost bool) *simulation {
				s := newSimulation(t, scenarios[name].given)
				before := s.State()
				s.runUntil(func() bool { return s.Restore.Status.Step == v1alpha1.RestoreStarting })
				s.delete()
				s.failAt, s.lost, s.calls = failAt, lost, 0
				s.run()
				testenv.Equal(t, fmt.Sprintf("call %d, lost %t", failAt, lost), want, s.Changes(before))
				return s
			})
		})
	}
}

func TestBucketThatStaysDownLeavesTheOldData(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			s := newSimulation(t, scenario.given)
			before := s.State()
			s.runUntil(func() bool { return s.Restore.Status.Step == v1alpha1.RestoreCopying })
			began := s.Now
			s.Bucket.Err = chain.Transient(v1alpha1.ReasonBucketUnreachable, "the simulated bucket is down")
			s.pass()
			testenv.Equal(t, "at first", "Running BucketUnreachable True False", s.outcome())
			s.run()
			testenv.Equal(t, "in the end", "Failed BucketUnreachable False True", s.outcome())
			testenv.Equal(t, "minutes", 5, int(s.Restore.Status.FinishedAt.Sub(began).Minutes()))
			testenv.Equal(t, "events", rt.Lines("Warning BucketUnreachable"), s.events)
			// Data that has no tenant needs no user.
			testenv.Equal(t, "changes", nil, slices.DeleteFunc(s.Changes(before), func(line string) bool { return s.Tenant() == nil && line == "- home admits b" }))
		})
	}
}

func TestMissingSecretIsWaitedFor(t *testing.T) {
	s := newSimulation(t, func(w *rt.World) {
		w.Bucket.OpenErr = chain.Invalid(v1alpha1.ReasonSecretUnusable, "there is no Secret")
	})
	s.runUntil(func() bool { return s.Now.Sub(rt.Now) > 20*time.Minute })
	testenv.Equal(t, "without the Secret", "Pending SecretUnusable False True", s.outcome())
	testenv.Equal(t, "writes while it waits", 0, s.writes)
	s.Bucket.OpenErr = nil
	s.run()
	testenv.Equal(t, "with it", completed, s.outcome())
}

func TestNoFailureAfterTheSwitch(t *testing.T) {
	s := newSimulation(t, scenarios["of a deleted tenant"].given)
	s.runUntil(func() bool { return s.Restore.Status.Step == v1alpha1.RestoreStarting })
	s.RefuseAll("create TenantCluster", errCallFailed)
	s.runUntil(func() bool { return s.Restore.Status.Failures > maxFailures })
	s.Refuse, s.Bucket.Files = nil, nil
	s.restart()
	s.run()
	testenv.Equal(t, "outcome", completed, s.outcome())
}

func TestMoveOffADeadStoreSaysWhatIsLeft(t *testing.T) {
	s := newSimulation(t, scenarios["to another store"].given)
	s.Pool["home"].Down = true
	s.run()
	testenv.Equal(t, "message", "TenantCluster blue got the 3 objects of team/blue/good, in DataStore other. "+
		"Its earlier data is kept under /b/1 for the grace period, and berth restore --undo brings it back. DataStore home, which it has left, did not answer.",
		meta.FindStatusCondition(s.Restore.Status.Conditions, v1alpha1.ConditionReady).Message)
}

func TestTenantPurgedBeforeTheSwitchLeavesNothing(t *testing.T) {
	for _, step := range []v1alpha1.RestoreStep{v1alpha1.RestoreStopping, v1alpha1.RestoreCopying} {
		s := newSimulation(t, scenarios["to another store"].given)
		s.runUntil(func() bool { return s.Restore.Status.Step == step })
		s.Erase()
		s.run()
		testenv.Equal(t, string(step), "Failed TenantNotFound False True", s.outcome())
		testenv.Equal(t, string(step), rt.Lines("home /g/1/a=now", "home admits g", "home records team/green as g"), sets.List(s.State()))
	}
}

func TestTenantDeletedInAnyStepKeepsItsData(t *testing.T) {
	for _, name := range []string{"in place", "to another store"} {
		for _, step := range []v1alpha1.RestoreStep{v1alpha1.RestoreStopping, v1alpha1.RestoreCopying, v1alpha1.RestoreStarting} {
			s := newSimulation(t, scenarios[name].given)
			s.runUntil(func() bool { return s.Restore.Status.Step == step })
			s.Delete()
			before := s.State()
			s.run()
			testenv.Equal(t, name+" "+string(step), "Failed TenantNotFound False True", s.outcome())
			testenv.Equal(t, name+" "+string(step), nil, s.Changes(before))
			testenv.Equal(t, "the old data is listed", true, slices.ContainsFunc(s.Aside(), func(record *tenantrecord.Record) bool {
				return record.Placement() == rt.Home
			}))
		}
	}
}
