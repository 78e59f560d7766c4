package nodes

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct{ Calls, Steps, Join string }

func ensuring(deleting bool) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Workers: w.Workers, Rounds: rounds.New(&jobstest.Inline[rounds.Results]{})})
		w.Must(err)
		method := r.EnsureCreated
		if deleting {
			ft.Deleted(w.Pool, 0)
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, pooltest.Observed(w), method)
		secret := &corev1.Secret{ObjectMeta: hostkey.Named(w.Hosts[0])}
		w.Find(secret)
		return state{strings.Join(w.Workers.Calls, ", "), w.Steps(), string(secret.Data[agentprotocol.JoinKey])}, errs
	}
}

func at(step v1alpha1.ClaimStep, edit func(*ft.World, *v1alpha1.Host)) func(*ft.World) {
	return func(w *ft.World) {
		if host := w.Member(step, "a1"); edit != nil {
			edit(w, host)
		}
	}
}

func released(_ *ft.World, h *v1alpha1.Host) {
	h.Status.Agent = v1alpha1.AgentStatus{Released: h.Status.Claim.ID}
}

func TestEnsureCreated(t *testing.T) {
	const answer = `{"request":"second","server":"https://[fd00::1]:6443","ca":"ca","token":"token"}`
	asks := func(given string) func(*ft.World) {
		return at(v1alpha1.ClaimJoining, func(w *ft.World, h *v1alpha1.Host) {
			h.Status.Agent = v1alpha1.AgentStatus{JoinRequest: "second"}
			secret := &corev1.Secret{ObjectMeta: hostkey.Named(h), Data: map[string][]byte{agentprotocol.JoinKey: []byte(given)}}
			secret.Labels, w.Others = hostkey.Owner(h).Labels(nil), []client.Object{secret}
		})
	}
	ft.Run(t, ensuring(false), ft.Cases[state]{
		"a settled Node needs nothing":     {Given: at(v1alpha1.ClaimJoined, nil), State: state{Steps: "a1 Joined"}},
		"each try gets a token of its own": {Given: asks(`{"request":"first"}`), State: state{"invite a1", "a1 Joining", answer}},
		"but only one":                     {Given: asks(answer), State: state{"", "a1 Joining", answer}},
		"the token ends with the join":     {Given: at(v1alpha1.ClaimJoining, nil), State: state{Calls: "uninvite a1", Steps: "a1 Joined"}},
		"which needs the Node": {
			Given: at(v1alpha1.ClaimJoining, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Drop("a1") }), State: state{Steps: "a1 Joining"},
		},
		"new labels reach the Node": {
			Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ *v1alpha1.Host) { w.Pool.Spec.NodeLabels = map[string]string{"a": ""} }), State: state{
				Calls: "settle a1", Steps: "a1 Joined",
			},
		},
		"a cordon is lifted": {
			Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Node("a1").Cordoned = true }), State: state{
				Calls: "settle a1", Steps: "a1 Joined",
			},
		},
		"an upgrade follows its drain":           {Given: at(v1alpha1.ClaimDraining, nil), State: state{Calls: "drain a1", Steps: "a1 Upgrading"}},
		"so does a reset":                        {Given: at(v1alpha1.ClaimLeaving, nil), State: state{Calls: "drain a1", Steps: "a1 Resetting"}},
		"the Node stays until the agent is done": {Given: at(v1alpha1.ClaimResetting, nil), State: state{Steps: "a1 Resetting"}},
		"and goes before the host is free":       {Given: at(v1alpha1.ClaimResetting, released), State: state{Calls: "uninvite a1, remove a1"}},
		"a host given up on loses its Node":      {Given: at(v1alpha1.ClaimAbandoned, nil), State: state{Calls: "remove a1", Steps: "a1 Abandoned"}},
		"a Node without a claim is removed": {
			Given: at(v1alpha1.ClaimJoined, func(_ *ft.World, h *v1alpha1.Host) { h.Status.Claim = nil }), State: state{Calls: "remove a1"},
		},
		"but not one that a host may be taken back with": {
			Given: at(v1alpha1.ClaimJoined, func(_ *ft.World, h *v1alpha1.Host) { h.Status.Claim, h.Status.Agent.Detached = nil, true }),
		},
		"a restored Node of an earlier claim is labelled anew": {
			Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ *v1alpha1.Host) {
				w.Workers.Node("a1").ClaimID, w.Workers.Node("a1").Settings = "old", "old"
			}),
			State: state{Calls: "settle a1", Steps: "a1 Joined"},
		},
		"unless it is another pool's": {
			Given: at(v1alpha1.ClaimJoined, func(w *ft.World, h *v1alpha1.Host) { h.Status.Claim, w.Workers.Node("a1").PoolID = nil, "other" }),
		},
		"a blocked drain holds the reset": {
			Given: at(v1alpha1.ClaimLeaving, func(w *ft.World, _ *v1alpha1.Host) {
				w.Workers.Blocked = chain.Waiting(v1alpha1.ReasonDrainBlocked, "simulated")
			}),
			Want: []string{"waiting DrainBlocked"}, State: state{Calls: "drain a1", Steps: "a1 Leaving"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	waits := []string{"waiting Releasing"}
	ft.Run(t, ensuring(true), ft.Cases[state]{
		"the pool waits for its hosts": {
			Given: at(v1alpha1.ClaimLeaving, nil), Want: waits, State: state{Calls: "drain a1", Steps: "a1 Resetting"}, Says: []string{"a1"},
		},
		"and goes with the last": {Given: at(v1alpha1.ClaimResetting, released), State: state{Calls: "uninvite a1, remove a1"}},
		"a tenant that is down gets no request": {
			Given: at(v1alpha1.ClaimLeaving, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Down = true }), Want: waits, State: state{Steps: "a1 Leaving"},
		},
		"a host given up on holds nothing": {
			Given: at(v1alpha1.ClaimAbandoned, func(w *ft.World, _ *v1alpha1.Host) { w.Workers.Drop("a1") }), State: state{Steps: "a1 Abandoned"},
		},
		"the wait has an end": {
			Given: at(v1alpha1.ClaimLeaving, func(w *ft.World, _ *v1alpha1.Host) { w.Now = w.Now.Add(time.Hour) }), State: state{Steps: "a1 Leaving"},
		},
	})
}
