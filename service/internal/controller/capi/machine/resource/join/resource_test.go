package join

import (
	"encoding/json"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Steps, Trust, ProviderID string
	Provisioned              bool
	Answer                   agentprotocol.Join
}

func calling(deleting bool) func(*ct.World) (state, []*chain.Error) {
	return func(w *ct.World) (s state, errs []*chain.Error) {
		cc := w.MachineContext()
		errs = ft.Call(w.World, cc, ct.Method[*controllercontext.Context](deleting)(New(Config{Objects: w.Objects, Claims: w.Claims})))
		s.Steps, s.Trust, s.Provisioned = w.Steps(), cc.Host().Status.Claim.Trust, cc.Object.Status.Initialization.Provisioned
		if secret := (&corev1.Secret{ObjectMeta: hostkey.Named(cc.Host())}); w.Find(secret) {
			w.Must(json.Unmarshal(secret.Data[agentprotocol.JoinKey], &s.Answer))
		}
		w.Find(w.BerthMachine)
		s.ProviderID = w.BerthMachine.Spec.ProviderID
		return s, errs
	}
}

func joining(agent v1alpha1.AgentStatus) func(*ct.World) {
	return func(w *ct.World) { w.Claimed(v1alpha1.ClaimJoining, "a1").Status.Agent = agent }
}

func joined(more func(*ct.World, *v1alpha1.Host)) func(*ct.World) {
	return func(w *ct.World) {
		w.BerthMachine.Spec.ProviderID = "berth://a1"
		more(w, w.Claimed(v1alpha1.ClaimJoined, "a1"))
	}
}

func TestEnsureCreated(t *testing.T) {
	waiting, done := state{Steps: "a1 Joining"}, state{Steps: "a1 Joined", ProviderID: "berth://a1", Provisioned: true}
	failure := func(reason string) func(*ct.World) {
		return joining(v1alpha1.AgentStatus{Failure: &v1alpha1.AgentFailure{Reason: reason, Message: "it said"}})
	}
	ct.Run(t, calling(false), ct.Cases[state]{
		"no data before it is asked for": {Given: joining(v1alpha1.AgentStatus{}), State: waiting, Want: []string{"waiting Joining"}},
		"a request is answered": {
			Given: joining(v1alpha1.AgentStatus{JoinRequest: "r"}), Want: []string{"waiting Joining"},
			State: state{Steps: "a1 Joining", Answer: agentprotocol.Join{Request: "r", CloudConfig: ct.CloudConfig}},
		},
		"an earlier claim's join does not count": {
			Given: joining(v1alpha1.AgentStatus{ClaimID: "old", Version: ft.Version}), State: waiting, Want: []string{"waiting Joining"},
		},
		"a failed join is tried again": {
			Given: failure(v1alpha1.ReasonJoinFailed), State: waiting, Want: []string{"waiting JoinFailed"}, Says: []string{"it said"},
		},
		"a bad mirror needs the user": {Given: failure(v1alpha1.ReasonDownloadFailed), State: waiting, Want: []string{"invalid DownloadFailed"}},
		"the provider ID is stored first": {
			Given: joining(v1alpha1.AgentStatus{ClaimID: "claim-a1", Version: ft.Version}), State: state{Steps: "a1 Joined", ProviderID: "berth://a1"},
		},
		"and then it is provisioned": {Given: joined(func(*ct.World, *v1alpha1.Host) {}), State: done},
		"a silent agent shows": {
			Given: joined(func(w *ct.World, h *v1alpha1.Host) { w.Silence(h, 0) }), State: done, Want: []string{"invalid HostUnreachable"},
		},
		"so does a wiped machine": {
			Given: joined(func(_ *ct.World, h *v1alpha1.Host) { h.Status.Agent.ClaimID = "" }), State: done, Want: []string{"invalid HostLost"},
		},
		"and a missing Node": {State: done, Want: []string{"waiting NodeMissing"}, Says: []string{"restart the kubelet"},
			Given: joined(func(w *ct.World, _ *v1alpha1.Host) {
				w.Machine.Status.Conditions = []metav1.Condition{{Type: clusterv1.MachineNodeHealthyCondition, Reason: clusterv1.MachineNodeDeletedReason}}
			})},
		"a rotation reaches the agent": {
			State: state{Steps: "a1 Joined", Trust: "moving-1", ProviderID: "berth://a1", Provisioned: true},
			Given: joined(func(w *ct.World, _ *v1alpha1.Host) {
				w.Tenant.Status.Certificates.Rotation.CA = v1alpha1.KeyRotation{Stage: v1alpha1.StageMoving, Target: 1}
			}),
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ct.Run(t, calling(true), ct.Cases[state]{
		"no request is answered": {Given: joining(v1alpha1.AgentStatus{JoinRequest: "r"}), State: state{Steps: "a1 Joining"}},
	})
}
