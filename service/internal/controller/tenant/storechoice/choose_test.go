package storechoice

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestChooseExplainsARefusal(t *testing.T) {
	for says, edit := range map[string]func(candidate){
		"DataStore a is being deleted":          func(c candidate) { c.store.DeletionTimestamp = new(metav1.NewTime(tt.Now)) },
		"DataStore a is unschedulable":          func(c candidate) { c.store.Spec.Unschedulable = true },
		"DataStore a is full (maxTenants is 2)": func(c candidate) { c.store.Spec.MaxTenants = 2 },
	} {
		for named, want := range map[string]struct{ reason, fix string }{"": {"NoDataStore", "add a DataStore"}, "a": {"ValidationFailed", "name another"}} {
			t.Run(says+", "+want.reason, func(t *testing.T) {
				only := candidate{store: tt.DataStore("a", metav1.ConditionTrue), tenants: 2}
				edit(only)
				store, err := choose(named, []candidate{only})
				if err == nil {
					t.Fatalf("it chose %q", store)
				}
				testenv.Equal(t, "reason", want.reason, chain.Classify(err).Reason)
				testenv.Says(t, err.Error(), says, want.fix)
			})
		}
	}
}

func TestChooseTakesTheLeastUsedStoreWithRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []candidate
		var best candidate
		for i := range rapid.IntRange(0, 6).Draw(t, "stores") {
			ready := rapid.SampledFrom([]metav1.ConditionStatus{"True", "True", "False", "Unknown"}).Draw(t, "ready")
			c := candidate{store: tt.DataStore(fmt.Sprintf("store-%d", i), ready), tenants: rapid.IntRange(0, 3).Draw(t, "tenants")}
			limit, closed := rapid.IntRange(0, 4).Draw(t, "limit"), rapid.Bool().Draw(t, "unschedulable")
			c.store.Spec.MaxTenants, c.store.Spec.Unschedulable = int32(limit), closed
			all = append(all, c)
			if ready == "True" && !closed && (limit == 0 || c.tenants < limit) && (best.store == nil || c.tenants < best.tenants) {
				best = c
			}
		}

		got, err := choose("", rapid.Permutation(slices.Clone(all)).Draw(t, "order"))
		if best.store != nil && (err != nil || got != best.store.Name) {
			t.Fatalf("got %q and %v, want %s", got, err, best.store.Name)
		}
		if best.store == nil && (err == nil || chain.Classify(err).Class != chain.ClassWaiting) {
			t.Fatalf("got %q and %v, want a wait", got, err)
		}
	})
}

func TestABurstIsSpreadThoughTheCountsAreReused(t *testing.T) {
	w := tt.NewWorld(t)
	chooser, stores := New(w.Records), []v1alpha1.DataStore{*tt.DataStore("a", metav1.ConditionTrue), *tt.DataStore("b", metav1.ConditionTrue)}
	var got []string
	for i := range 4 {
		cc := w.Context()
		cc.Object.Name = fmt.Sprint("tenant-", i)
		store, err := chooser.Choose(t.Context(), cc, "", stores)
		testenv.Must(t, err)
		got = append(got, store)
	}
	testenv.Equal(t, "stores", []string{"a", "b", "a", "b"}, got)
}

func TestMain(m *testing.M) { seeded.Run(m, 1000) }
