package upgrade

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func calling(deleting bool) func(*ft.World) (string, []*chain.Error) {
	return func(w *ft.World) (string, []*chain.Error) {
		r, err := New()
		w.Must(err)
		method := r.EnsureCreated
		if deleting {
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, pooltest.Observed(w), method)
		return strings.ReplaceAll(w.Steps(), " Joined", ""), errs
	}
}

func threeBehind(more func(*ft.World)) func(*ft.World) {
	return func(w *ft.World) {
		w.Pool.Spec.Replicas = new(int32(3))
		w.Member(v1alpha1.ClaimJoined, "a1", "a2", "a3")
		w.Behind(w.Hosts...)
		more(w)
	}
}

func TestEnsureCreated(t *testing.T) {
	ft.Run(t, calling(false), ft.Cases[string]{
		"a pool that is up to date rests": {Given: func(w *ft.World) { w.Member(v1alpha1.ClaimJoined, "a1") }, State: "a1"},
		"one node at a time":              {Given: threeBehind(func(*ft.World) {}), State: "a1 Draining, a2, a3"},
		"or a share of them": {
			Given: threeBehind(func(w *ft.World) { w.Pool.Spec.MaxUnavailable = new(intstr.FromString("70%")) }), State: "a1 Draining, a2 Draining, a3",
		},
		"none before its programs are there": {
			Given: threeBehind(func(w *ft.World) { w.Hosts[0].Status.Agent.Fetched = "" }), State: "a1, a2 Draining, a3",
		},
		"none while another is out": {
			Given: threeBehind(func(w *ft.World) { w.Hosts[2].Status.Claim.Step = v1alpha1.ClaimUpgrading }), State: "a1, a2, a3 Upgrading",
		},
		"a node that came back unready stops the rest": {
			Given: threeBehind(func(w *ft.World) { w.Member(v1alpha1.ClaimJoined, "b1"); w.Workers.Node("b1").Ready = false }), State: "a1, a2, a3, b1",
		},
		"an unready node costs nothing to upgrade": {Given: threeBehind(func(w *ft.World) { w.Workers.Node("a3").Ready = false }), State: "a1, a2, a3 Draining"},
		"a dead host is not drained":               {Given: threeBehind(func(w *ft.World) { w.Silence(w.Hosts[0], 0) }), State: "a1, a2, a3"},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true), ft.Cases[string]{"no upgrade begins": {Given: threeBehind(func(*ft.World) {}), State: "a1, a2, a3"}})
}
