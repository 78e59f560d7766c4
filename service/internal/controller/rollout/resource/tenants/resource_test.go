package tenants

import (
	"path"
	"testing"
	"time"

	pt "berth.dev/berth/internal/rolloutplan/rolloutplantest"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/rollout/controllercontext"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// marks are a tenant's annotations, without their prefix.
type marks = map[string]string

type row struct {
	given  func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster)
	want   marks
	errors []string
}

func run(t *testing.T, deleting bool, rows map[string]row) {
	for name, c := range rows {
		t.Run(name, func(t *testing.T) {
			w, rollout := ft.NewWorld(t), pt.Rollout("up")
			w.Tenant = pt.Tenant("a1")
			c.given(rollout, w.Tenant)
			w.Start()
			r, err := New(Config{Client: w.Objects.Client})
			w.Must(err)
			cc, method := controllercontext.New(chain.NewPass(w.Objects.Client, rollout, pt.Now)), r.EnsureCreated
			if cc.Tenants = []v1alpha1.TenantCluster{*w.Tenant.DeepCopy()}; deleting {
				method = r.EnsureDeleted
			}
			errs, got := ft.Call(w, cc, method), marks{}
			w.Find(w.Tenant)
			for name, value := range w.Tenant.Annotations {
				got[path.Base(name)] = value
			}
			ft.Case[marks]{State: c.want, Want: c.errors}.Check(t, ft.Seen(got, errs))
			testenv.Equal(t, "the spec", cc.Tenants[0].Spec, w.Tenant.Spec)
		})
	}
}

var takenBack = marks{"rollout": "up", "minimum-version": pt.Old, "rollout-taken-back": "2030-01-01T12:00:00Z"}

func ended(state v1alpha1.RolloutState, more func(*v1alpha1.TenantCluster)) func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) {
	return func(r *v1alpha1.FleetRollout, t *v1alpha1.TenantCluster) {
		pt.Start(r, t, time.Hour).State = state
		more(t)
	}
}

func arrived(t *v1alpha1.TenantCluster) { pt.Arrive(t, pt.Now) }

func TestEnsureCreated(t *testing.T) {
	back := func(ago time.Duration, more func(*v1alpha1.TenantCluster)) func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) {
		return ended(v1alpha1.StateFailed, func(t *v1alpha1.TenantCluster) {
			t.Annotations[v1alpha1.MinimumVersionAnnotation], t.Annotations[v1alpha1.TakenBackAnnotation] = pt.Old, pt.Now.Add(-ago).Format(time.RFC3339)
			more(t)
		})
	}
	same := func(*v1alpha1.TenantCluster) {}
	run(t, false, map[string]row{
		"a tenant that waits is untouched": {given: func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) {}},
		"a start holds and raises it": {want: marks{"rollout": "up", "minimum-version": pt.New, "refresh-components": "r"},
			given: func(r *v1alpha1.FleetRollout, _ *v1alpha1.TenantCluster) {
				pt.Start(r, pt.Tenant("a1"), 0)
				r.Status.Target.Refresh = "r"
			}},
		"the version outlasts the rollout": {given: ended(v1alpha1.StateDone, arrived), want: marks{"minimum-version": pt.New}},
		"unless the spec has caught up": {
			given: ended(v1alpha1.StateDone, func(t *v1alpha1.TenantCluster) { arrived(t); t.Spec.Version = pt.New }),
		},
		"one that never ran is taken back": {given: ended(v1alpha1.StateFailed, same), want: takenBack},
		"one that runs is not": {
			given: ended(v1alpha1.StateFailed, arrived), want: marks{"minimum-version": pt.New},
		},
		"the hold waits for it to settle":                                        {given: back(0, same), want: takenBack},
		"and then nothing is left":                                               {given: back(0, arrived)},
		"a minor that started keeps its minimum, and the hold ends all the same": {given: back(5*time.Minute, same), want: marks{"minimum-version": pt.Old}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	run(t, true, map[string]row{
		"a version that has not run is taken back": {
			given: ended(v1alpha1.StateUpdating, func(*v1alpha1.TenantCluster) {}), want: takenBack, errors: []string{"waiting Terminating"},
		},
		"one that runs stays": {given: ended(v1alpha1.StateSoaking, arrived), want: marks{"minimum-version": pt.New}},
		"another's hold stays": {
			given: func(_ *v1alpha1.FleetRollout, t *v1alpha1.TenantCluster) {
				t.Annotations[v1alpha1.RolloutAnnotation] = "other"
			}, want: marks{"rollout": "other"},
		},
	})
}
