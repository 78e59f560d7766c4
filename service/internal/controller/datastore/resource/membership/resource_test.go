package membership

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

const began = 500

// fixture is a simulated store whose first member leads.
type fixture struct {
	store  *v1alpha1.DataStore
	etcd   etcdtest.Store
	pods   []*corev1.Pod
	claims []*corev1.PersistentVolumeClaim
	// gone has pods that only the cache still shows.
	gone    []*corev1.Pod
	refuse  string
	deleted bool
	inUse   bool
}

func newFixture(count int) *fixture {
	f := &fixture{store: dt.Pass(3).Object}
	f.store.Status = v1alpha1.DataStoreStatus{Version: etcdtest.Version, InitialRevision: began}
	for i := range count {
		name := storekey.Member(dt.Name, i)
		pod, claim := &corev1.Pod{ObjectMeta: dt.Owned(name)}, &corev1.PersistentVolumeClaim{ObjectMeta: dt.Owned(storekey.Claim(name))}
		pod.UID, pod.Annotations = types.UID(name), current.Annotations()
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		claim.UID, claim.Status.Phase = types.UID(fmt.Sprint("claim", i)), corev1.ClaimBound
		f.pods, f.claims = append(f.pods, pod), append(f.claims, claim)
		f.store.Status.Members = append(f.store.Status.Members, v1alpha1.StoreMember{Name: name, State: v1alpha1.MemberVoting})
		f.etcd.Care.Members = append(f.etcd.Care.Members, etcd.Member{ID: uint64(10 + i), PeerURL: dt.URL(i, storekey.PeerPort)})
		f.etcd.Care.Reports = append(f.etcd.Care.Reports, etcd.Report{Endpoint: dt.URL(i, storekey.ClientPort), Leader: i == 0, Origin: began})
	}
	return f
}

type result struct {
	dt.Effects
	Changes []string
	// Last is the last member's entry in the status, and Stored is true if the status was written.
	Last, Work string
}

func (f *fixture) run(t *testing.T) result {
	objects := []client.Object{f.store}
	for i := range f.pods {
		objects = append(objects, f.pods[i], f.claims[i])
	}
	cluster := dt.NewCluster(t, objects...)
	cluster.RefuseAll(f.refuse, dt.ErrRefused)
	cluster.Objects.Live = dt.NewCluster(t, slices.DeleteFunc(objects, func(o client.Object) bool {
		pod, ok := o.(*corev1.Pod)
		return ok && slices.Contains(f.gone, pod)
	})...).Direct
	r, err := New(Config{Objects: cluster.Objects, Namespace: dt.Namespace})
	testenv.Must(t, err)
	testenv.Must(t, cluster.Objects.Client.Get(t.Context(), client.ObjectKeyFromObject(f.store), f.store))
	cc := controllercontext.New(chain.NewPass(cluster.Objects.Client, f.store, dt.Now))
	cc.Store, cc.Reports, cc.Template, cc.InUse = &f.etcd, f.etcd.Care.Reports, current, f.inUse

	ensure := r.EnsureCreated
	if f.deleted {
		ensure = r.EnsureDeleted
	}
	got := result{Effects: cluster.Run(t, ensure, cc)}
	for _, change := range f.etcd.Care.Changes {
		got.Changes = append(got.Changes, strings.NewReplacer("https://", "", ".STORE-peers.berth.svc", "").Replace(dt.Short(change)))
	}
	last := cc.Object.Status.Members[len(cc.Object.Status.Members)-1]
	got.Last = strings.Join(strings.Fields(dt.Short(fmt.Sprint(last.Name, " ", last.State, " ", last.ID, " ", last.ClaimUID))), " ")
	got.Work = cc.Change.Reason
	testenv.Equal(t, "result", !cc.Change.None(), cc.Outcome().RequeueAfter == interval)
	return got
}

var stored = dt.Effects{Writes: []string{"status DataStore main"}}

func TestResource(t *testing.T) {
	const first, third = "STORE-0 Voting a claim0", "STORE-2 Voting c claim2"
	state := func(f *fixture, state v1alpha1.MemberState, claim types.UID) {
		f.store.Status.Members[2].State, f.store.Status.Members[2].ClaimUID = state, claim
	}
	outdate := func(f *fixture) {
		for _, pod := range f.pods {
			pod.Annotations = storekey.Stamp{Run: "old", Keys: current.Keys}.Annotations()
		}
	}
	rejoin := func(f *fixture) {
		state(f, v1alpha1.MemberRejoining, "old")
		f.etcd.Care.Members[2].Learner = true
	}
	for name, c := range map[string]struct {
		members int
		edit    func(*fixture)
		want    result
	}{
		"healthy members are recorded": {3, func(*fixture) {}, result{Last: third}},
		"an external store":            {1, func(f *fixture) { f.store.Spec = dt.Pass(0).Object.Spec }, result{Last: "STORE-0 Voting"}},
		"a learner is added at the leader": {1, func(*fixture) {},
			result{Changes: []string{"add STORE-1:2380 at STORE-0:2379"}, Last: first, Work: "Growing"}},
		"and stored before its pod is made": {1, func(f *fixture) {
			f.etcd.Care.Members = append(f.etcd.Care.Members, etcd.Member{ID: 255, PeerURL: dt.URL(1, storekey.PeerPort), Learner: true})
		}, result{Last: "STORE-1 Joining", Work: "Growing", Effects: stored}},
		"no growth before the first revision is known": {1, func(f *fixture) { f.store.Status.InitialRevision = 0 }, result{Last: "STORE-0 Voting", Work: "Growing"}},
		"a diverged member is stored as leaving": {3, func(f *fixture) { f.etcd.Care.Reports[2].Origin = 1 },
			result{Last: "STORE-2 Leaving c claim2", Work: "ReplacingMember", Effects: stored}},
		"and removed": {3, func(f *fixture) { state(f, v1alpha1.MemberLeaving, "") },
			result{Changes: []string{"remove 12 at STORE-0:2379"}, Last: "STORE-2 Leaving", Work: "ReplacingMember"}},
		"the claim to discard is the one it has after that": {3, func(f *fixture) {
			state(f, v1alpha1.MemberLeaving, "old")
			f.etcd.Care.Members = f.etcd.Care.Members[:2]
		}, result{Last: "STORE-2 Rejoining claim2", Work: "ReplacingMember", Effects: stored}},
		"its claim goes before its pod": {3, func(f *fixture) {
			state(f, v1alpha1.MemberRejoining, "claim2")
			f.etcd.Care.Members = f.etcd.Care.Members[:2]
		}, result{Last: "STORE-2 Rejoining claim2", Work: "ReplacingMember", Effects: dt.Effects{
			Writes: []string{"delete PersistentVolumeClaim data-STORE-2", "delete Pod STORE-2"}}}},
		"a learner is promoted": {3, rejoin, result{Changes: []string{"promote 12 at STORE-0:2379"}, Last: "STORE-2 Rejoining old", Work: "ReplacingMember"}},
		"but not before it has the first key": {3, func(f *fixture) { rejoin(f); f.etcd.Care.Reports[2].Origin = 0 },
			result{Last: "STORE-2 Rejoining old", Work: "ReplacingMember"}},
		"too early is no fault": {3, func(f *fixture) { rejoin(f); f.etcd.Care.Refusal = chain.Waiting("Pending", "later") },
			result{Last: "STORE-2 Rejoining old", Work: "ReplacingMember"}},
		"a refusal is reported": {3, func(f *fixture) { rejoin(f); f.etcd.Care.Refusal = errors.New("no") },
			result{Last: "STORE-2 Rejoining old", Work: "ReplacingMember", Effects: dt.Effects{Reported: []string{"transient ReconcileError: no"}}}},
		"someone else's member": {3, func(f *fixture) {
			f.etcd.Care.Members = append(f.etcd.Care.Members, etcd.Member{PeerURL: "https://example.com"})
		},
			result{Last: third, Effects: dt.Effects{Reported: []string{
				"invalid UnsuitableStore: the store has a member that Berth did not add, so Berth changes none; remove it with etcdctl member remove"}}}},
		"one outdated pod goes": {
			3, outdate, result{Last: third, Work: "RollingOut", Effects: dt.Effects{Writes: []string{"delete Pod STORE-2"}}},
		},
		"not if the cache hides that another is gone": {3, func(f *fixture) { outdate(f); f.gone = f.pods[:1] }, result{Last: third, Work: "RollingOut"}},
		"a refused deletion": {3, func(f *fixture) { outdate(f); f.refuse = "delete" }, result{Last: third, Work: "RollingOut", Effects: dt.Effects{
			Reported: []string{"transient ReconcileError: cannot delete berth/STORE-2: simulated refusal"}}}},
		"a deleted store is left alone":     {3, func(f *fixture) { outdate(f); f.deleted = true }, result{Last: "STORE-2 Voting"}},
		"a deleted store in use is kept up": {3, func(f *fixture) { f.deleted, f.inUse = true, true }, result{Last: third}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(c.members)
			c.edit(f)
			testenv.Equal(t, "result", c.want, f.run(t))
		})
	}
}
