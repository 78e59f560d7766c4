package claim

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/host/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct{ Claimed, Quarantined, JoinData bool }

func calling(deleting bool) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Objects: w.Objects})
		w.Must(err)
		host, method := w.Hosts[0], r.EnsureCreated
		secret := &corev1.Secret{ObjectMeta: hostkey.Named(host)}
		secret.Labels = hostkey.Owner(host).Labels(nil)
		w.Must(w.Direct.Create(context.Background(), secret))
		if deleting {
			ft.Deleted(host, 0)
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, controllercontext.New(chain.NewPass(w.Objects.Client, host, w.Now)), method)
		return state{host.Status.Claim != nil, host.Status.Quarantine != nil, w.Find(secret)}, errs
	}
}

func at(step v1alpha1.ClaimStep) func(*ft.World) { return func(w *ft.World) { w.Member(step, "a1") } }

func orphan(w *ft.World) {
	w.Member(v1alpha1.ClaimJoining, "a1").Status.Claim.Owner.UID = "an earlier pool of the name"
}

func inDeletedNamespace(given func(*ft.World)) func(*ft.World) {
	return func(w *ft.World) {
		given(w)
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ft.Namespace}}
		ft.Deleted(namespace, 0)
		w.Others = append(w.Others, namespace)
	}
}

func ofMachine(uid types.UID) func(*ft.World) {
	return func(w *ft.World) {
		w.Others = append(w.Others, &infrav1.BerthMachine{ObjectMeta: metav1.ObjectMeta{Namespace: ft.Namespace, Name: "metal", UID: "uid"}})
		w.Member(v1alpha1.ClaimJoined, "a1").Status.Claim.Owner = v1alpha1.ClaimOwner{Kind: "BerthMachine", Name: "metal", UID: uid}
	}
}

func TestEnsureCreated(t *testing.T) {
	gaveUpOn := func(id string) func(*ft.World) {
		return func(w *ft.World) {
			w.Member(v1alpha1.ClaimJoining, "a1").Status.Agent.Failure = &v1alpha1.AgentFailure{GaveUpOn: id}
		}
	}
	since := func(generation int64) func(*ft.World) {
		return func(w *ft.World) { w.Free("a1").Status.Quarantine = &v1alpha1.Quarantine{Generation: generation} }
	}
	ft.Run(t, calling(false), ft.Cases[state]{
		"join data stays for the join":        {Given: at(v1alpha1.ClaimJoining), State: state{Claimed: true, JoinData: true}},
		"and no longer":                       {Given: at(v1alpha1.ClaimJoined), State: state{Claimed: true}},
		"a claim does not outlive its pool":   {Given: orphan},
		"unless that went with the namespace": {Given: inDeletedNamespace(orphan), State: state{Claimed: true, JoinData: true}},
		"nor its machine":                     {Given: ofMachine("earlier")},
		"an agent that gives up is set aside": {Given: gaveUpOn("claim-a1"), State: state{true, true, true}},
		"but not for an earlier claim":        {Given: gaveUpOn("earlier"), State: state{Claimed: true, JoinData: true}},
		"a quarantine outlasts the claim":     {Given: since(1), State: state{Quarantined: true}},
		"and ends with a change of the spec":  {Given: since(0)},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true), ft.Cases[state]{
		"the pool releases the host first": {
			Given: at(v1alpha1.ClaimLeaving), Want: []string{"waiting Terminating"}, State: state{Claimed: true, JoinData: true}, Says: []string{"general"},
		},
		"so does a machine": {
			Given: ofMachine("uid"), Want: []string{"waiting Terminating"}, State: state{Claimed: true, JoinData: true}, Says: []string{"BerthMachine metal"},
		},
		"within a time": {
			Given: func(w *ft.World) { at(v1alpha1.ClaimLeaving)(w); w.Now = w.Now.Add(time.Hour) }, State: state{Claimed: true},
		},
		"unless it has given up on it":              {Given: at(v1alpha1.ClaimAbandoned), State: state{Claimed: true}},
		"a namespace's deletion waits for no reset": {Given: inDeletedNamespace(at(v1alpha1.ClaimJoined)), State: state{Claimed: true}},
		"and asks for none":                         {Given: inDeletedNamespace(orphan), State: state{Claimed: true}},
		"or is gone":                                {Given: orphan},
	})
}
