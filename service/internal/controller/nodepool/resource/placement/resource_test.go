package placement

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/workers/poolkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

const joined = v1alpha1.ClaimJoined

func newResource(w *ft.World) *Resource {
	r, err := New()
	w.Must(err)
	return r
}

func wants(replicas int32, more func(*ft.World)) func(*ft.World) {
	return func(w *ft.World) { w.Pool.Spec.Replicas = &replicas; more(w) }
}

func selectSSD(w *ft.World, hosts ...*v1alpha1.Host) {
	ssd := map[string]string{"disk": "ssd"}
	w.Pool.Spec.Hosts.Selector = &metav1.LabelSelector{MatchLabels: ssd}
	for _, host := range hosts {
		host.Labels = ssd
	}
}

func served(tenantID string, more func(*v1alpha1.Host)) func(*ft.World) {
	return func(w *ft.World) {
		host := w.Free("a1")
		w.Tenant.Status.ID, host.Status.Phase = "id", v1alpha1.HostReserved
		if host.Status.LastTenant = (&v1alpha1.LastTenant{Name: "blue", ID: tenantID, ClaimID: "last"}); more != nil {
			more(host)
		}
	}
}

func detached(w *ft.World) *v1alpha1.Host {
	host := w.Member(joined, "a1")
	host.Status.Claim, host.Status.Phase, host.Status.Agent.Detached = nil, v1alpha1.HostReserved, true
	return host
}

func TestEnsureCreated(t *testing.T) {
	short := []string{"invalid InsufficientHosts"}
	ft.Run(t, func(w *ft.World) (string, []*chain.Error) {
		errs := ft.Call(w, pooltest.Observed(w), newResource(w).EnsureCreated)
		return w.Steps(), errs
	}, ft.Cases[string]{
		"one host of each domain": {Given: wants(2, func(w *ft.World) { w.Free("a1", "a2", "b1", "b2") }), State: "a1 Joining, b1 Joining"},
		"too few are taken, and the rest explained": {
			Given: wants(3, func(w *ft.World) {
				w.Free("a1")
				w.Silence(w.Free("a2"), 0)
				w.Member(joined, "a3").Status.Claim.Owner = v1alpha1.ClaimOwner{Kind: "NodePool", Name: "other"}
			}),
			Want: short, State: "a1 Joining, a3 Joined",
			Says: []string{"lacks 2 of 3 hosts, and none that matches is free (claimed by NodePool general: a1; claimed by NodePool other: a3; unreachable: a2)"},
		},
		"a selector that matches none is quoted": {
			Given: func(w *ft.World) { w.Free("a1"); selectSSD(w) }, Want: []string{"invalid NoMatchingHosts"}, Says: []string{"disk=ssd"},
		},
		"a tenant gets its own host again": {Given: served("id", nil), State: "a1 Joining"},
		"but none of an earlier tenant of its name": {
			Given: served("earlier", nil), Want: short, Says: []string{"reserved for blue, the tenant that last had it, until berth host reuse: a1"},
		},
		"unless someone has said so": {Given: served("earlier", func(h *v1alpha1.Host) { h.Spec.ReuseAfter = "last" }), State: "a1 Joining"},
		"for that very stay":         {Given: served("earlier", func(h *v1alpha1.Host) { h.Spec.ReuseAfter = "an earlier stay" }), Want: short},
		"or for good": {
			Given: served("earlier", func(h *v1alpha1.Host) { h.Spec.ReusePolicy = v1alpha1.ReuseAnyTenant }), State: "a1 Joining",
		},
		"and the credential has been replaced": {
			Given: served("earlier", func(h *v1alpha1.Host) { h.Spec.ReuseAfter, h.Status.Credential.Exposed = "last", true }), Want: short,
			Says: []string{"must be upgraded"},
		},
		"a machine that was enrolled anew is taken back": {Given: func(w *ft.World) { w.Free("a0"); detached(w) }, State: "a1 Joined"},
		"only by the tenant that has its Node": {
			Given: func(w *ft.World) { detached(w); w.Workers.Drop("a1") }, Want: short, Says: []string{"still running the node of an earlier Host: a1"},
		},
		"and never with another host's claim": {
			Given: wants(2, func(w *ft.World) { w.Member(joined, "b1"); detached(w).Status.Agent.ClaimID = "claim-b1" }), Want: short, State: "b1 Joined",
		},
		"a host that is not yet clean is waited for": {
			Given: func(w *ft.World) { w.Free("a1").Status.Phase = v1alpha1.HostReleasing }, Want: []string{"waiting Releasing"},
		},
		"no host is claimed for a tenant that none can join": {
			Given: func(w *ft.World) { w.Free("a1"); w.Tenant.Status.Conditions[1].Status = metav1.ConditionFalse }, Want: []string{"waiting TenantUnavailable"},
		},
		"three failed hosts stop the pool": {
			Given: func(w *ft.World) {
				for _, name := range []string{"a1", "a2", "a3"} {
					w.Free(name).Status.Quarantine = &v1alpha1.Quarantine{Owner: poolkey.Owner(w.Pool)}
				}
				w.Free("b1")
			},
			Want: []string{"invalid JoinFailed"}, Says: []string{"a1, a2, a3"},
		},
		"the fullest domain shrinks, one host at a time": {
			Given: func(w *ft.World) { w.Member(joined, "a1", "a2", "b1") }, State: "a1 Joined, a2 Leaving, b1 Joined",
		},
		"or as many as maxUnavailable": {
			Given: func(w *ft.World) {
				w.Member(joined, "a1", "a2", "b1")
				w.Pool.Spec.MaxUnavailable = new(intstr.FromInt32(2))
			},
			State: "a1 Joined, a2 Leaving, b1 Leaving",
		},
		"a release waits for another": {
			Given: func(w *ft.World) { w.Member(joined, "a1", "a2"); w.Member(v1alpha1.ClaimLeaving, "b1") }, State: "a1 Joined, a2 Joined, b1 Leaving",
		},
		"a dead host goes first": {
			Given: wants(2, func(w *ft.World) { w.Silence(w.Member(joined, "a1", "a2", "b1"), 0) }), State: "a1 Joined, a2 Joined, b1 Leaving",
		},
		"a short silence replaces nothing": {Given: func(w *ft.World) { w.Silence(w.Member(joined, "a1"), time.Minute); w.Free("a2") }, State: "a1 Joined"},
		"a long one does": {
			Given: func(w *ft.World) { w.Silence(w.Member(joined, "a1"), time.Hour); w.Free("a2") }, State: "a1 Abandoned, a2 Joining",
		},
		"unless the kubelet is still heard of": {
			Given: func(w *ft.World) {
				w.Silence(w.Member(joined, "a1"), time.Hour)
				w.Workers.Node("a1").Ready = true
				w.Free("a2")
			}, State: "a1 Joined",
		},
		"or the tenant has only just come back": {
			Given: func(w *ft.World) {
				w.Silence(w.Member(joined, "a1"), time.Hour)
				w.Free("a2")
				w.Tenant.Status.Conditions[0].LastTransitionTime.Time = w.Now
			},
			State: "a1 Joined",
		},
		"or replacement is off": {
			Given: func(w *ft.World) {
				w.Silence(w.Member(joined, "a1"), time.Hour)
				w.Free("a2")
				w.Pool.Spec.MaxLost = new(intstr.FromInt32(0))
			}, State: "a1 Joined",
		},
		"or no host could take its place": {Given: func(w *ft.World) { w.Silence(w.Member(joined, "a1"), time.Hour) }, Want: short, State: "a1 Joined"},
		"many at once stop the pool": {
			Given: wants(3, func(w *ft.World) {
				w.Silence(w.Member(joined, "a1"), time.Hour)
				w.Silence(w.Member(joined, "a2", "a3"), 0)
				w.Free("b1", "b2")
			}),
			Want: []string{"invalid TooManyLost"}, State: "a1 Joined, a2 Joined, a3 Joined", Says: []string{"2 of 3"},
		},
		"a mistyped selector releases nothing": {
			Given: func(w *ft.World) { w.Member(joined, "a1"); selectSSD(w) }, Want: []string{"invalid NoMatchingHosts"}, State: "a1 Joined",
		},
		"a new selector adds first": {Given: func(w *ft.World) { w.Member(joined, "a1"); selectSSD(w, w.Free("a2")) }, State: "a1 Joined, a2 Joining"},
		"and then releases":         {Given: func(w *ft.World) { selectSSD(w, w.Member(joined, "a1", "a2")) }, State: "a1 Leaving, a2 Joined"},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, func(w *ft.World) (string, []*chain.Error) {
		errs := ft.Call(w, pooltest.Observed(w), newResource(w).EnsureDeleted)
		return w.Steps(), errs
	}, ft.Cases[string]{"nothing is claimed": {Given: func(w *ft.World) { w.Free("a1") }}})
}

// Each pool acts on the hosts as it saw them some turns ago.
func TestNoHostIsClaimedTwice(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		w := ft.NewWorld(t)
		hosts := rapid.IntRange(1, 5).Draw(rt, "hosts")
		for i := range hosts {
			w.Free(fmt.Sprint("a", i))
		}
		w.Start()
		first, r := w.Pool, newResource(w)
		passes, owners, ids := map[int]*controllercontext.Context{}, map[string]types.UID{}, sets.New[string]()
		for _, turn := range rapid.SliceOfN(rapid.IntRange(0, 2), 2, 12).Draw(rt, "turns") {
			if passes[turn] == nil {
				w.Pool = first.DeepCopy()
				w.Pool.UID, w.Pool.Spec.Replicas = types.UID(fmt.Sprint(turn)), new(int32(2))
				passes[turn] = pooltest.Observed(w)
				continue
			}
			if err := r.EnsureCreated(t.Context(), passes[turn]); err != nil && !apierrors.IsConflict(err) {
				rt.Fatal(err)
			}
			delete(passes, turn)
			held := map[types.UID]int{}
			for _, host := range w.Stored() {
				if claim := host.Status.Claim; claim != nil {
					if held[claim.Owner.UID]++; cmp.Or(owners[host.Name], claim.Owner.UID) != claim.Owner.UID || held[claim.Owner.UID] > 2 {
						rt.Fatalf("%s went to pool %s, after %v", host.Name, claim.Owner.UID, owners)
					}
					owners[host.Name] = claim.Owner.UID
					ids.Insert(claim.ID)
				}
			}
			if ids.Len() != len(owners) {
				rt.Fatalf("%d claims have %d IDs", len(owners), ids.Len())
			}
		}
	})
}

func TestMain(m *testing.M) { seeded.Run(m, 200) }
