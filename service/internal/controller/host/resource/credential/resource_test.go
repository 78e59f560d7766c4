package credential

import (
	"testing"

	"filippo.io/age"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/host/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Credential v1alpha1.HostCredential
	// Old and Next are whether each account exists.
	Old, Next, Answered bool
}

func calling(deleting bool) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Objects: w.Objects})
		w.Must(err)
		host, method := w.Hosts[0], r.EnsureCreated
		if deleting {
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, controllercontext.New(chain.NewPass(w.Objects.Client, host, w.Now)), method)
		lease := &coordinationv1.Lease{ObjectMeta: named(host, 1)}
		return state{
			Credential: w.Stored()[0].Status.Credential,
			Old:        w.Find(&corev1.ServiceAccount{ObjectMeta: named(host, 0)}), Next: w.Find(lease),
			Answered: lease.Annotations[agentprotocol.CredentialAnnotation] != "",
		}, errs
	}
}

func named(host *v1alpha1.Host, generation int32) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: host.Namespace, Name: agentprotocol.Account(hostkey.ID(host), generation), Labels: hostkey.Owner(host).Labels(nil)}
}

// due is a host that has been reset, with a key in the next account's Lease and one in its status.
func due(offered, stored string, more func(*v1alpha1.Host, *coordinationv1.Lease)) func(*ft.World) {
	return func(w *ft.World) {
		host := w.Free("a1")
		host.Status.Machine.ReplacesCredential, host.Status.Credential = true, v1alpha1.HostCredential{Exposed: true, NextKey: stored}
		lease := &coordinationv1.Lease{ObjectMeta: named(host, 1)}
		lease.Annotations = map[string]string{agentprotocol.KeyAnnotation: offered}
		if w.Others = []client.Object{lease, &corev1.ServiceAccount{ObjectMeta: named(host, 0)}}; more != nil {
			more(host, lease)
		}
	}
}

func TestEnsureCreated(t *testing.T) {
	key := func() string {
		identity, err := age.GenerateX25519Identity()
		if err != nil {
			t.Fatal(err)
		}
		return identity.Recipient().String()
	}
	one, two, invalid := key(), key(), []string{"invalid InvalidCredentials"}
	exposed, keyed := v1alpha1.HostCredential{Exposed: true}, v1alpha1.HostCredential{Exposed: true, NextKey: one}
	beats := func(_ *v1alpha1.Host, lease *coordinationv1.Lease) { lease.Spec.RenewTime = new(metav1.NowMicro()) }
	ft.Run(t, calling(false), ft.Cases[state]{
		"the next account waits for a key":      {Given: due("", "", nil), State: state{exposed, true, true, false}},
		"which is stored before it is answered": {Given: due(one, "", nil), State: state{keyed, true, true, false}},
		"the old account outlasts the answer":   {Given: due(one, one, nil), State: state{keyed, true, true, true}},
		"and ends with the new one's heartbeat": {Given: due(one, one, beats), State: state{Credential: v1alpha1.HostCredential{Generation: 1}, Next: true}},
		"a second key gets no answer":           {Given: due(two, one, nil), State: state{keyed, true, true, false}, Want: invalid},
		"nor does what is no key":               {Given: due("text", "", nil), State: state{exposed, true, true, false}, Want: invalid},
		"none is made before the reset": {
			Given: due(one, "", func(h *v1alpha1.Host, _ *coordinationv1.Lease) { h.Status.Agent.ClaimID = "claim" }), State: state{Credential: exposed, Old: true},
		},
		"or for an agent that cannot take it": {
			Given: due("", "", func(h *v1alpha1.Host, _ *coordinationv1.Lease) { h.Status.Machine.ReplacesCredential = false }),
			State: state{Credential: exposed, Old: true},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true), ft.Cases[state]{
		"a replacement under way ends": {Given: due("", "", nil), State: state{Credential: v1alpha1.HostCredential{Exposed: true}, Old: true}},
	})
}
