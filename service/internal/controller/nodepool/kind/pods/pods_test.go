package pods_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/workers/nodedisk"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestObserve(t *testing.T) {
	running := func(step v1alpha1.ClaimStep, edit func(*ft.World, pooltest.Node)) func(*ft.World) {
		return func(w *ft.World) { edit(w, pooltest.Running(w, step)) }
	}
	joined := func(edit func(*ft.World, pooltest.Node)) func(*ft.World) { return running(v1alpha1.ClaimJoined, edit) }
	ft.Run(t, func(w *ft.World) (words []string, _ []*chain.Error) {
		m := pooltest.Observed(w).Members(nil)[0]
		agent := m.Status.Agent
		for word, holds := range map[string]bool{
			"serves": m.Serves(), "lost": m.Lost(), "current": agent.Version != "", "asks": agent.JoinRequest != "", "released": agent.Released != "",
			"zoned": m.Spec.FailureDomain == "b",
		} {
			if holds {
				words = append(words, word)
			}
		}
		return slices.Sorted(slices.Values(words)), nil
	}, ft.Cases[[]string]{
		"a new node asks for a token": {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoining) }, State: []string{"asks"}},
		"a ready pod serves":          {Given: joined(func(*ft.World, pooltest.Node) {}), State: []string{"current", "serves"}},
		"a Node's word is not enough": {Given: joined(func(w *ft.World, n pooltest.Node) {
			n.Unready()
			n.Pod.Status.ContainerStatuses[0].State.Running.StartedAt.Time = w.Now
		})},
		"a node that never reports may have lost its credential": {Given: joined(func(_ *ft.World, n pooltest.Node) { n.Unready() }), State: []string{"asks"}},
		"a pod that fits nowhere is not replaced":                {Given: joined(func(_ *ft.World, n pooltest.Node) { n.Unschedulable("full") })},
		"one on a silent management node is": {State: []string{"asks", "lost"}, Given: joined(func(_ *ft.World, n pooltest.Node) {
			n.Pod.Status.Conditions[0].Status = corev1.ConditionFalse
		})},
		"an earlier pod is not the claim's": {Given: running(v1alpha1.ClaimUpgrading, func(_ *ft.World, n pooltest.Node) { n.Claim.Template = "next" })},
		"a release waits for the pod":       {Given: running(v1alpha1.ClaimResetting, func(_ *ft.World, n pooltest.Node) { n.Deployment.Labels = nil })},
		"and ends without one":              {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimResetting) }, State: []string{"released"}},
		"it has its management node's zone": {State: []string{"current", "serves", "zoned"}, Given: joined(func(w *ft.World, n pooltest.Node) {
			n.Pod.Spec.NodeName = "two"
			w.Others = append(w.Others, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "two", Labels: map[string]string{corev1.LabelTopologyZone: "b"}}})
		})},
	})
}

func TestOffer(t *testing.T) {
	kept := func(tenantID string) func(*ft.World) {
		return func(w *ft.World) {
			pooltest.OfPods(w)
			node := v1alpha1.PoolNode{ObjectName: "kept", Claim: v1alpha1.HostClaim{NodeName: "general-7", TenantID: tenantID}}
			w.Others = append(w.Others, &corev1.PersistentVolumeClaim{ObjectMeta: nodedisk.InUse(w.Pool, node)})
		}
	}
	foreign := func(w *ft.World) { w.Member(v1alpha1.ClaimJoined, "a1"); pooltest.OfPods(w) }
	ft.Run(t, func(w *ft.World) (names []string, _ []*chain.Error) {
		cc := pooltest.Observed(w)
		free, err := cc.Kind.Offer(t.Context(), cc, 2)
		w.Must(err)
		for _, host := range free {
			w.Must(cc.SetClaim(t.Context(), host, &v1alpha1.HostClaim{NodeName: host.Name}))
			if names = append(names, host.Name); cc.NodeOf(host).ObjectName == "kept" {
				names = append(names, "with its disk")
			}
		}
		return names, cc.Outcome().Errors
	}, ft.Cases[[]string]{
		"the lowest numbers that are free":  {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimAbandoned) }, State: []string{"general-1", "general-2"}},
		"a kept disk comes first":           {Given: kept(pooltest.TenantID), State: []string{"general-7", "with its disk", "general-0"}},
		"another tenant's disk never does":  {Given: kept("earlier"), State: []string{"general-0", "general-1"}},
		"hosts could not reach these nodes": {Given: foreign, Want: []string{"invalid ValidationFailed"}, Says: []string{"a1", "spec.addons.cni"}},
		"unless the tenant sees to that": {
			Given: func(w *ft.World) { foreign(w); w.Tenant.Spec.Addons.CNI.Enabled = new(false) }, State: []string{"general-0", "general-1"},
		},
	})
}
