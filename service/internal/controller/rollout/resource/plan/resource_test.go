package plan

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pt "berth.dev/berth/internal/rolloutplan/rolloutplantest"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/rollout/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Tenants string
	Writes  []string
	Seen    int
}

func run(t *testing.T, deleting bool, cases map[string]func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) ft.Case[state]) {
	for name, given := range cases {
		t.Run(name, func(t *testing.T) {
			w, rollout := ft.NewWorld(t), pt.Rollout("up")
			w.Tenant = pt.Tenant("a1")
			c := given(rollout, w.Tenant)
			if w.Others = append(w.Others, rollout); c.Given != nil {
				c.Given(w)
			}
			w.Start()
			r, err := New(Config{Objects: w.Objects})
			w.Must(err)
			cc, method := controllercontext.New(chain.NewPass(w.Objects.Client, rollout, pt.Now)), r.EnsureCreated
			if deleting {
				method = r.EnsureDeleted
			}
			errs := ft.Call(w, cc, method)
			w.Find(rollout)
			c.Check(t, ft.Seen(state{pt.States(rollout.Status.Tenants), w.Calls, len(cc.Tenants)}, errs))
		})
	}
}

func TestEnsureCreated(t *testing.T) {
	stored := []string{"status FleetRollout"}
	run(t, false, map[string]func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) ft.Case[state]{
		"a start is stored before it is made": func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) ft.Case[state] {
			return ft.Case[state]{State: state{"a1 Updating", stored, 1}}
		},
		"an unchanged plan is not": func(r *v1alpha1.FleetRollout, t *v1alpha1.TenantCluster) ft.Case[state] {
			pt.Start(r, t, time.Minute).Wave, r.Status.Wave = "rest", "rest"
			return ft.Case[state]{State: state{"a1 Updating", nil, 1}}
		},
		"a complete rollout takes no new tenant": func(r *v1alpha1.FleetRollout, _ *v1alpha1.TenantCluster) ft.Case[state] {
			r.Status.Phase, r.Status.ObservedGeneration = v1alpha1.RolloutComplete, 1
			return ft.Case[state]{State: state{Seen: 1}}
		},
		"the namespace's policy counts": func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) ft.Case[state] {
			return ft.Case[state]{State: state{"a1 Skipped PolicyViolated", stored, 1}, Given: func(w *ft.World) {
				plan := map[string]string{"plan": "old"}
				w.Others = append(w.Others, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team", Labels: plan}}, &v1alpha1.TenantPolicy{
					ObjectMeta: metav1.ObjectMeta{Name: "old"}, Spec: v1alpha1.TenantPolicySpec{
						NamespaceSelector: &metav1.LabelSelector{MatchLabels: plan}, AllowedVersions: "1.33.x",
					},
				})
			}}
		},
		"a faulty selector starts nothing": func(r *v1alpha1.FleetRollout, _ *v1alpha1.TenantCluster) ft.Case[state] {
			r.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"a b": ""}}
			return ft.Case[state]{State: state{Seen: 1}, Want: []string{"invalid ValidationFailed"}, Says: []string{"spec.selector"}}
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	run(t, true, map[string]func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) ft.Case[state]{
		"nothing is started": func(*v1alpha1.FleetRollout, *v1alpha1.TenantCluster) ft.Case[state] {
			return ft.Case[state]{State: state{Seen: 1}}
		},
		"a tenant under way is read past the cache": func(r *v1alpha1.FleetRollout, t *v1alpha1.TenantCluster) ft.Case[state] {
			pt.Start(r, t, 0)
			return ft.Case[state]{State: state{"a1 Updating", []string{"get TenantCluster"}, 1}}
		},
	})
}
