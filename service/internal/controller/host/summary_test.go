package host

import (
	"cmp"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/host/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func TestPhaseAndReady(t *testing.T) {
	joined := func(edit func(*v1alpha1.HostStatus)) func(*ft.World) {
		return func(w *ft.World) { edit(&w.Member(v1alpha1.ClaimJoined, "a1").Status) }
	}
	released := func(edit func(*v1alpha1.Host)) func(*ft.World) {
		return func(w *ft.World) {
			host := w.Free("a1")
			host.Status.LastTenant, host.Status.Machine.ReplacesCredential = &v1alpha1.LastTenant{Name: "blue", ID: "id", ClaimID: "last"}, true
			edit(host)
		}
	}
	ft.Run(t, func(w *ft.World) (string, []*chain.Error) {
		cc := controllercontext.New(chain.NewPass(w.Objects.Client, w.Hosts[0], w.Now))
		if _, err := agentprotocol.Mirror(cmp.Or(cc.Object.Spec.Mirror, agentprotocol.DefaultMirror)); err != nil {
			cc.Report(chain.Invalid(v1alpha1.ReasonValidationFailed, "%w", err))
		}
		summarize(cc)
		ready := cc.Condition(v1alpha1.ConditionReady)
		return fmt.Sprint(cc.Object.Status.Phase, " ", ready.Status, "/", ready.Reason, " free for another: ", hostkey.Free(cc.Object, "another")), nil
	}, ft.Cases[string]{
		"a new host": {Given: func(w *ft.World) { w.Free("a1") }, State: "Available True/Available free for another: true"},
		"one that could fetch nothing": {
			Given: func(w *ft.World) { w.Free("a1").Spec.Mirror = "ftp://a" }, State: "Quarantined False/ValidationFailed free for another: false",
		},
		"a node": {Given: joined(func(*v1alpha1.HostStatus) {}), State: "Joined True/Joined free for another: false"},
		"one that was wiped": {
			Given: joined(func(s *v1alpha1.HostStatus) { s.Agent.ClaimID = "" }), State: "Joined False/HostLost free for another: false",
		},
		"one without its Node": {
			Given: joined(func(s *v1alpha1.HostStatus) { s.Claim.NodeMissingAt = new(metav1.Now()) }), State: "Joined False/NodeMissing free for another: false",
		},
		"one of an earlier Host": {
			Given: joined(func(s *v1alpha1.HostStatus) { s.Claim, s.Agent.Detached = nil, true }), State: "Reserved False/Detached free for another: false",
		},
		"a released host": {Given: released(func(*v1alpha1.Host) {}), State: "Reserved True/Reserved free for another: false"},
		"with consent":    {Given: released(func(h *v1alpha1.Host) { h.Spec.ReuseAfter = "last" }), State: "Available True/Available free for another: true"},
		"but with its old credential": {
			Given: released(func(h *v1alpha1.Host) { h.Spec.ReuseAfter, h.Status.Credential.Exposed = "last", true }),
			State: "Releasing False/Releasing free for another: false",
		},
		"which its agent cannot replace": {
			Given: released(func(h *v1alpha1.Host) {
				h.Spec.ReusePolicy, h.Status.Credential.Exposed, h.Status.Machine.ReplacesCredential = v1alpha1.ReuseAnyTenant, true, false
			}),
			State: "Reserved True/Reserved free for another: false",
		},
	})
}
