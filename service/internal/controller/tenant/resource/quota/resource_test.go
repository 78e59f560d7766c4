package quota

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/tenantapi"
)

func TestMain(m *testing.M) { seeded.Run(m, 1000) }

type state struct {
	Used                          string
	Measuring, Refusing, ReadOnly bool
	Kept                          []string
}

func observe(w *tt.World, pass tt.Pass) state {
	s := state{Measuring: w.Meters.Measuring, Refusing: len(w.Tenants.Sets["quota"].Objects) > 0, ReadOnly: w.Store.Limits.ReadOnly, Kept: w.Meters.Kept}
	if used := pass.Object.Status.Usage.Used; used != nil {
		s.Used = used.String()
	}
	return s
}

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Meters: w.Meters, Tenants: w.Tenants, Records: w.Records})
	w.Must(err)
	return r
}

func using(bytes int64) func(*tt.World) {
	return func(w *tt.World) {
		w.Running()
		w.Tenant.Spec.DataStore.Quota, w.Meters.Used = quantity(10*mebibyte), bytes
	}
}

func TestEnsureCreated(t *testing.T) {
	within := func(reason string) tt.Result {
		return tt.Result{Conditions: tt.Conditions{"WithinQuota": "True " + reason}}
	}
	over := func(reason string) tt.Result {
		return tt.Result{Conditions: tt.Conditions{"WithinQuota": "False " + reason}, Errors: []string{"invalid " + reason}}
	}
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[state]{
		"no quota set": {
			Reason: "Every tenant has a quota.",
			Given:  func(w *tt.World) { w.Running(); w.Meters.Used = 300 << 10 },
			Want:   within("Available"),
			State:  state{Used: "1Mi", Measuring: true},
			Says:   []string{"512Mi"},
		},
		"at 80%": {
			Reason: "The warning comes while everything still works.",
			Given:  using(8 * mebibyte),
			Want:   within("QuotaNearlyUsed"),
			State:  state{Used: "8Mi", Measuring: true},
		},
		"over": {
			Reason: "Admission refuses new objects, and the store still takes deletions.",
			Given:  using(10*mebibyte + 1),
			Want:   over("QuotaExceeded"),
			State:  state{Used: "11Mi", Measuring: true, Refusing: true},
			Says:   []string{"10Mi", "raise spec.dataStore.quota"},
		},
		"over, and the policy is refused": {
			Reason: "The status does not claim a refusal that is not in force.",
			Given: func(w *tt.World) {
				using(11 * mebibyte)(w)
				w.Tenants.Outcomes["quota"] = tenantapi.Outcome{Failure: "simulated failure"}
			},
			Want:  over("QuotaExceeded"),
			State: state{Used: "11Mi", Measuring: true, Refusing: true},
			Says:  []string{"should be refused (simulated failure)"},
		},
		"one and a half times, with the API down": {
			Reason: "The role needs nothing of the tenant.",
			Given:  func(w *tt.World) { using(15 * mebibyte)(w); clear(w.Tenants.Sessions) },
			Want:   over("StoreReadOnly"),
			State:  state{Used: "15Mi", Measuring: true, ReadOnly: true},
		},
		"raised": {
			Reason: "Raising the quota lifts both limits.",
			Given:  using(15 * mebibyte),
			Then:   func(w *tt.World) { w.Tenant.Spec.DataStore.Quota = quantity(100 * mebibyte) },
			Want:   within("Available"),
			State:  state{Used: "15Mi", Measuring: true},
		},
		"not yet counted again": {
			Reason: "A restart of the operator lifts no limit.",
			Given:  using(15 * mebibyte),
			Then:   func(w *tt.World) { w.Meters.Used, w.Meters.Pending = 0, true },
			Want:   tt.Result{Errors: []string{"invalid StoreReadOnly"}},
			State:  state{Used: "15Mi", Measuring: true, Refusing: true, ReadOnly: true},
		},
		"the store fails": {
			Reason: "The status says read-only only once it is so.",
			Given:  func(w *tt.World) { using(15 * mebibyte)(w); w.Store.Down = true },
			Want:   tt.Result{Errors: []string{"transient DataStoreUnavailable"}},
			State:  state{Used: "15Mi", Measuring: true},
		},
		"store not ready": {
			Reason: "A store that is known to be down is not called.",
			Given: func(w *tt.World) {
				using(15 * mebibyte)(w)
				w.Set(v1alpha1.ConditionDataStoreReady, metav1.ConditionFalse, v1alpha1.ReasonDataStoreUnavailable)
			},
		},
		"the store goes down": {
			Reason: "A size that nobody follows proves nothing.",
			Given:  using(mebibyte),
			Then: func(w *tt.World) {
				w.Set(v1alpha1.ConditionDataStoreReady, metav1.ConditionFalse, v1alpha1.ReasonDataStoreUnavailable)
			},
			Want:  tt.Result{Conditions: tt.Conditions{"WithinQuota": "Unknown DataStoreUnavailable"}},
			State: state{Used: "1Mi", Measuring: true},
		},
		"over, with the API down": {
			Reason: "The status does not claim a refusal that nobody has seen applied.",
			Given:  func(w *tt.World) { using(11 * mebibyte)(w); clear(w.Tenants.Sessions) },
			Want:   over("QuotaExceeded"),
			State:  state{Used: "11Mi", Measuring: true},
			Says:   []string{"will be refused once"},
		},
		"after a restore": {
			Reason: "The data that is kept for an undo is not held against the tenant.",
			Given: func(w *tt.World) {
				using(mebibyte)(w)
				old := &tenantrecord.Record{Description: tenantrecord.Description{
					Namespace: w.Tenant.Namespace, Name: w.Tenant.Name, ID: w.Tenant.Status.ID,
					Data: placement.Data{DataStore: w.Tenant.Status.DataStore.Name, Prefix: "/id/0"},
				}}
				_, err := w.Records.Keep(t.Context(), old, placement.Kept{Cause: v1alpha1.KeptReplaced})
				w.Must(err)
			},
			Want:  within("Available"),
			State: state{Used: "1Mi", Measuring: true, Kept: []string{"/id/0"}},
		},
		"in a restore": {
			Reason: "The second copy of the data is not held against the tenant.",
			Given:  using(mebibyte),
			Then: func(w *tt.World) {
				w.Meters.Used, w.Adjust = 15*mebibyte, func(cc *controllercontext.Context) { cc.Hold = &restorehold.Hold{} }
			},
			Want:  tt.Result{Conditions: tt.Conditions{"WithinQuota": "Unknown Restoring"}},
			State: state{Used: "1Mi"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"measured": {Reason: "Nothing keeps watching a deleted tenant.", Given: func(w *tt.World) { w.Meters.Measuring = true }},
	})
}

func TestMoreDataNeverLiftsALimit(t *testing.T) {
	order := []string{"Available", "QuotaNearlyUsed", "QuotaExceeded", "StoreReadOnly"}
	rapid.Check(t, func(t *rapid.T) {
		quota := rapid.Int64Range(2*mebibyte, 1<<40).Draw(t, "quota")
		less := rapid.Int64Range(0, 2*quota).Draw(t, "less")
		more := rapid.Int64Range(less, 2*quota).Draw(t, "more")
		if slices.Index(order, level(less, quota)) > slices.Index(order, level(more, quota)) {
			t.Fatalf("%s, and then %s", level(less, quota), level(more, quota))
		}
	})
}

func TestShownSizeIsCloseAndSteady(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var last *resource.Quantity
		for _, used := range rapid.SliceOf(rapid.Int64Range(0, 5*mebibyte)).Draw(t, "sizes") {
			last = shown(used, last)
			if last.Value() < used || last.Value() >= used+mebibyte*5/4 || shown(used, last) != last {
				t.Fatalf("%d bytes show as %s", used, last)
			}
		}
	})
}
