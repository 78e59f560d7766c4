package claim

import (
	"fmt"
	"maps"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func calling(deleting bool) func(*ct.World) (string, []*chain.Error) {
	return func(w *ct.World) (string, []*chain.Error) {
		errs := ft.Call(w.World, w.MachineContext(), ct.Method[*controllercontext.Context](deleting)(New(Config{Objects: w.Objects, Claims: w.Claims})))
		if !w.Find(w.Machine) {
			return w.Steps() + ", no Machine", errs
		}
		return w.Steps(), errs
	}
}

func selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{name: ""}}
}

var releasing = []string{"waiting Releasing"}

func TestEnsureCreated(t *testing.T) {
	short := []string{"invalid InsufficientHosts"}
	served := func(id string) func(*ct.World) {
		return func(w *ct.World) {
			w.Tenant.Status.ID, w.Free("a1").Status.LastTenant = "id", &v1alpha1.LastTenant{Name: "blue", ID: id, ClaimID: "last"}
		}
	}
	quarantine := func(w *ct.World, host *v1alpha1.Host) {
		host.Status.Phase, host.Status.Quarantine = v1alpha1.HostQuarantined, &v1alpha1.Quarantine{
			Owner: v1alpha1.ClaimOwner{UID: w.BerthMachine.UID}, Message: "kubeadm said",
		}
	}
	ct.Run(t, calling(false), ct.Cases[string]{
		"it takes one host":              {Given: func(w *ct.World) { w.Free("a1", "a2") }, State: "a1 Joining"},
		"and keeps it":                   {Given: func(w *ct.World) { w.Free("a1"); w.Claimed(v1alpha1.ClaimJoined, "b1") }, State: "b1 Joined"},
		"a Cluster's machines spread":    {Given: func(w *ct.World) { w.Free("a2", "b1"); w.Member(v1alpha1.ClaimJoined, "a1") }, State: "a1 Joined, b1 Joining"},
		"the Machine's domain is obeyed": {Given: func(w *ct.World) { w.Free("a1", "b1"); w.Machine.Spec.FailureDomain = "b" }, State: "b1 Joining"},
		"even if that has no host": {
			Given: func(w *ct.World) { w.Free("a1"); w.Machine.Spec.FailureDomain = "b" }, Want: []string{"invalid NoMatchingHosts"},
			Says: []string{"failure domain: b"},
		},
		"both selectors count": {State: "a3 Joining", Given: func(w *ct.World) {
			w.Infrastructure.Spec.Hosts.Selector, w.BerthMachine.Spec.Hosts.Selector = selector("x"), selector("y")
			w.Free("a1").Labels, w.Free("a2").Labels, w.Free("a3").Labels = labels.Set{"x": ""}, labels.Set{"y": ""}, labels.Set{"x": "", "y": ""}
		}},
		"a pool's host is not taken": {
			Given: func(w *ct.World) { w.Member(v1alpha1.ClaimJoined, "a1") }, State: "a1 Joined", Want: short, Says: []string{"claimed by NodePool general: a1"},
		},
		"one being reset is waited for":      {Given: func(w *ct.World) { w.Member(v1alpha1.ClaimResetting, "a1") }, State: "a1 Resetting", Want: releasing},
		"another tenant's host is not taken": {Given: served("earlier"), Want: short, Says: []string{"until berth host reuse: a1"}},
		"its own tenant's is":                {Given: served("id"), State: "a1 Joining"},
		"a host that cannot join is let go": {
			Given: func(w *ct.World) { quarantine(w, w.Claimed(v1alpha1.ClaimJoining, "a1")) }, State: "a1 Resetting", Want: releasing,
		},
		"and no other is spoilt": {
			Given: func(w *ct.World) { quarantine(w, w.Free("b1", "a1")) }, Want: []string{"invalid JoinFailed"}, Says: []string{"kubeadm said"},
		},
		"one that died before it began is replaced": {
			Given: func(w *ct.World) { w.Free("b1"); w.Silence(w.Claimed(v1alpha1.ClaimJoining, "a1"), 0) }, State: "b1 Joining",
		},
		"a machine never has a second host": {
			Given: func(w *ct.World) { w.Free("b1"); w.BerthMachine.Spec.ProviderID = "berth://a1" }, Want: []string{"invalid HostLost"},
			Says: []string{"delete Machine worker"},
		},
		"a deleted Host takes its Machine along, for the drain": {
			Given: func(w *ct.World) { ft.Deleted(w.Claimed(v1alpha1.ClaimJoined, "a1"), 0) }, State: "a1 Joined, no Machine", Want: releasing,
		},
		"a Machine that is going takes none": {Given: func(w *ct.World) { w.Free("a1"); ft.Deleted(w.Machine, 0) }, Want: []string{"waiting Terminating"}},
	})
}

func TestEnsureDeleted(t *testing.T) {
	deleted := func(ago time.Duration, step v1alpha1.ClaimStep, more func(*ct.World, *v1alpha1.Host)) func(*ct.World) {
		return func(w *ct.World) { ft.Deleted(w.BerthMachine, ago); more(w, w.Claimed(step, "a1")) }
	}
	same := func(*ct.World, *v1alpha1.Host) {}
	ct.Run(t, calling(true), ct.Cases[string]{
		"the host is reset":        {Given: deleted(0, v1alpha1.ClaimJoined, same), State: "a1 Resetting", Want: releasing},
		"and freed on its word":    {Given: deleted(0, v1alpha1.ClaimResetting, func(_ *ct.World, h *v1alpha1.Host) { h.Status.Agent.Released = "claim-a1" })},
		"a dead one holds nothing": {Given: deleted(0, v1alpha1.ClaimJoined, func(w *ct.World, h *v1alpha1.Host) { w.Silence(h, 0) })},
		"nor does a late one":      {Given: deleted(10*time.Minute, v1alpha1.ClaimResetting, same)},
		"a namespace's deletion resets nothing": {State: "a1 Joined", Given: deleted(0, v1alpha1.ClaimJoined, func(w *ct.World, _ *v1alpha1.Host) {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ft.Namespace}}
			ft.Deleted(namespace, 0)
			w.Others = append(w.Others, namespace)
		})},
		"others' hosts stay": {Given: func(w *ct.World) { ft.Deleted(w.BerthMachine, 0); w.Member(v1alpha1.ClaimJoined, "a1") }, State: "a1 Joined"},
	})
}

func TestAChoiceIsFreeInItsDomainAndEven(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w := ct.NewWorld(ft.NewWorld(t))
		domains := rapid.SampledFrom([]string{"a", "b", "c"})
		held, free := map[string]int{}, map[string]bool{}
		for i := range rapid.IntRange(0, 9).Draw(r, "hosts") {
			if domain := domains.Draw(r, "domain"); rapid.Bool().Draw(r, "held") {
				w.Member(v1alpha1.ClaimJoined, fmt.Sprint(domain, i))
				held[domain]++
			} else {
				w.Free(fmt.Sprint(domain, i))
				free[domain] = true
			}
		}
		if rapid.Bool().Draw(r, "pinned") {
			w.Machine.Spec.FailureDomain = domains.Draw(r, "wanted")
			maps.DeleteFunc(free, func(domain string, _ bool) bool { return domain != w.Machine.Spec.FailureDomain })
		}
		cc := controllercontext.New(chain.NewPass(nil, w.BerthMachine, w.Now))
		cc.Machine, cc.Hosts = w.Machine, w.Hosts
		host, err := choose(cc)
		if (err == nil) != (len(free) > 0) || err == nil && (host.Status.Claim != nil || !free[host.Spec.FailureDomain]) {
			r.Fatalf("chose %v, %v", host, err)
		}
		for domain := range free {
			if held[domain] < held[host.Spec.FailureDomain] {
				r.Fatalf("chose %s, though %s has fewer", host.Name, domain)
			}
		}
	})
}

func TestMain(m *testing.M) { seeded.Run(m, 100) }
