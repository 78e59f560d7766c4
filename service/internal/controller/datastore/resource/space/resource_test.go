package space

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/testenv"
)

func pass(members int32, store *etcdtest.Store, reports []etcd.Report) *controllercontext.Context {
	cc := dt.Pass(members)
	cc.Store, cc.Reports, cc.Object.Status.Members = store, reports, make([]v1alpha1.StoreMember, members)
	return cc
}

func TestEnsureCreated(t *testing.T) {
	type result struct {
		Sizes, Condition, Returned string
		Changes                    []string
		Requeue                    time.Duration
	}
	type context = controllercontext.Context
	wasLow := func(cc *context) {
		cc.SetCondition(v1alpha1.ConditionSpaceAvailable, metav1.ConditionFalse, v1alpha1.ReasonSpaceLow, "")
	}
	const room, low, full, second = "True Available", "False SpaceLow", "False StoreFull", time.Second
	for name, c := range map[string]struct {
		members int32
		reports []etcd.Report
		edit    func(*context)
		want    result
	}{
		"a store that never answered": {3, nil, nil, result{Sizes: "<nil> <nil> <nil>", Condition: "Unknown "}},
		"a store that no longer does": {3, nil, func(cc *context) { cc.Object.Status.Limit = new(resource.MustParse("1Gi")) },
			result{Sizes: "<nil> <nil> 1Gi", Condition: "Unknown DataStoreUnavailable"}},
		"a large store is looked at seldom": {
			1, []etcd.Report{{Size: 20000, InUse: 10000, Limit: 4 << 30}}, nil, result{"1Mi 1Mi 4Gi", room, "", nil, interval(256 * mebibyte)},
		},
		"a change of less than a hundredth of the limit is not shown": {
			1, []etcd.Report{{Size: 60 * mebibyte, InUse: 30 * mebibyte, Limit: 4 << 30}},
			func(cc *context) {
				cc.Object.Status.Size, cc.Object.Status.SizeInUse = new(resource.MustParse("1Mi")), new(resource.MustParse("1Mi"))
			},
			result{"60Mi 1Mi 4Gi", room, "", nil, interval(256 * mebibyte)},
		},
		"room at 55%":                   {3, trio(55, 55, false), nil, result{"55Mi 55Mi 100Mi", room, "", nil, second}},
		"but not on the way down":       {3, trio(55, 55, false), wasLow, result{"55Mi 55Mi 100Mi", low, "", nil, second}},
		"a warning, and a compaction":   {3, trio(65, 65, false), nil, result{"65Mi 65Mi 100Mi", low, "", []string{"compact 7"}, second}},
		"the warning ends, and gaps go": {3, trio(100, 49, false), wasLow, result{"100Mi 49Mi 100Mi", room, "", []string{"defragment b"}, second}},
		"not while a member is silent":  {3, trio(90, 55, false)[:2], nil, result{"90Mi 55Mi 100Mi", room, "", nil, second}},
		"nor during a rollout": {3, trio(90, 55, false), func(cc *context) { cc.Change.Reason = v1alpha1.ReasonRollingOut },
			result{"90Mi 55Mi 100Mi", room, "", nil, second}},
		"a full store": {3, trio(100, 100, true), nil,
			result{"100Mi 100Mi 100Mi", full, "", []string{"compact 7 by force", "defragment b", "defragment c", "defragment a"}, second}},
		"a full store with room": {3, trio(70, 70, true), nil, result{"70Mi 70Mi 100Mi", full, "", []string{"disarm"}, second}},
		"a task that fails": {3, trio(65, 65, false), func(cc *context) { cc.Store.(*etcdtest.Store).Care.Refusal = errors.New("no") },
			result{"65Mi 65Mi 100Mi", low, "transient ReconcileError: no", nil, second}},
		"an external store is only watched": {0, trio(95, 65, false), nil, result{"95Mi 65Mi 100Mi", low, "", nil, second}},
		"also when it is full": {0, trio(70, 70, true), nil, result{"70Mi 70Mi 100Mi", full,
			"invalid StoreFull: the store is full; compact and defragment etcd, then run etcdctl alarm disarm", nil, second}},
		"the smallest limit counts":   {0, append(trio(65, 65, false), etcd.Report{Limit: 4 << 30}), nil, result{"65Mi 65Mi 100Mi", low, "", nil, second}},
		"an etcd that tells no limit": {0, []etcd.Report{{Size: 1, InUse: 1}}, nil, result{Sizes: "1Mi 1Mi <nil>", Condition: "Unknown "}},
	} {
		t.Run(name, func(t *testing.T) {
			store := &etcdtest.Store{}
			r, err := New(Config{Jobs: &jobstest.Inline[struct{}]{}})
			testenv.Must(t, err)
			cc := pass(c.members, store, c.reports)
			if c.edit != nil {
				c.edit(cc)
			}
			effects := dt.NewCluster(t).Run(t, r.EnsureCreated, cc)
			status, available := cc.Object.Status, cc.Condition(v1alpha1.ConditionSpaceAvailable)
			testenv.Equal(t, "result", c.want, result{fmt.Sprint(status.Size, status.SizeInUse, status.Limit), fmt.Sprint(available.Status, " ", available.Reason),
				effects.Returned, store.Care.Changes, cc.Outcome().RequeueAfter})
		})
	}
}

func TestTasksAreRemembered(t *testing.T) {
	store, jobs, cluster := &etcdtest.Store{}, &jobstest.Inline[struct{}]{Pending: true}, dt.NewCluster(t)
	r, err := New(Config{Jobs: jobs})
	testenv.Must(t, err)
	expect := func(reports []etcd.Report, returned string, changes ...string) {
		t.Helper()
		store.Care.Changes = nil
		testenv.Equal(t, "result", dt.Effects{Returned: returned}, cluster.Run(t, r.EnsureCreated, pass(1, store, reports[:1])))
		testenv.Equal(t, "result", changes, store.Care.Changes)
	}
	expect(trio(65, 65, false), "")
	jobs.Pending = false
	expect(trio(65, 65, false), "", "compact 7")
	expect(trio(65, 64, false), "")
	expect(trio(74, 74, false), "", "compact 7")
	expect(trio(100, 100, true), "", "compact 7 by force", "defragment a")
	expect(trio(100, 100, true), "invalid StoreFull: live data fills the store; delete a tenant, or restore one into another DataStore")

	// A new store of the same name owes nothing to the old one.
	testenv.Equal(t, "result", dt.Effects{}, cluster.Run(t, r.EnsureDeleted, pass(1, store, nil)))
	expect(trio(65, 65, false), "", "compact 7")
}

func TestHistoryIsBounded(t *testing.T) {
	store, cluster := &etcdtest.Store{}, dt.NewCluster(t)
	r, err := New(Config{Jobs: &jobstest.Inline[struct{}]{}})
	testenv.Must(t, err)
	// What the operator finds at its start may all be live data.
	for revision, inUse := range []int64{1000, 1255, 1256, 1020, 1275, 1276, 1276} {
		report := etcd.Report{Revision: int64(revision + 1), Size: inUse * mebibyte, InUse: inUse * mebibyte, Limit: 4 << 30}
		testenv.Equal(t, "result", dt.Effects{}, cluster.Run(t, r.EnsureCreated, pass(1, store, []etcd.Report{report})))
	}
	testenv.Equal(t, "result", []string{"compact 2", "compact 5"}, store.Care.Changes)
}

func TestEnsureDeleted(t *testing.T) {
	for inUse, want := range map[bool][]string{false: nil, true: {"compact 7"}} {
		store := &etcdtest.Store{}
		r, err := New(Config{Jobs: &jobstest.Inline[struct{}]{}})
		testenv.Must(t, err)
		cc := pass(3, store, trio(65, 65, false))
		cc.InUse = inUse
		testenv.Equal(t, "result", dt.Effects{}, dt.NewCluster(t).Run(t, r.EnsureDeleted, cc))
		testenv.Equal(t, "result", want, store.Care.Changes)
	}
}
