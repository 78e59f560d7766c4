package enrolment

import (
	"encoding/base64"
	"encoding/json"
	"strings"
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

var first, second = key(), key()

func key() *age.X25519Identity {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		panic(err)
	}
	return identity
}

type state struct {
	// Open is whether the line works. Answer is the Host that the first key reads in the Lease.
	Open           bool
	Stored, Answer string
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
		lease := &coordinationv1.Lease{ObjectMeta: enrolment(host)}
		s := state{Open: w.Find(lease), Stored: w.Stored()[0].Status.EnrolledKey}
		if sealed := lease.Annotations[agentprotocol.CredentialAnnotation]; sealed != "" {
			opened, err := age.Decrypt(base64.NewDecoder(base64.StdEncoding, strings.NewReader(sealed)), first)
			w.Must(err)
			var credential agentprotocol.Credential
			w.Must(json.NewDecoder(opened).Decode(&credential))
			s.Answer = credential.Host
		}
		return s, errs
	}
}

func enrolment(host *v1alpha1.Host) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: host.Namespace, Name: agentprotocol.Enrolment(hostkey.ID(host)), Labels: hostkey.Owner(host).Labels(nil)}
}

func offered(key, stored string) func(*ft.World) {
	return func(w *ft.World) {
		host := w.Free("a1")
		host.Status.Machine, host.Status.EnrolledKey = nil, stored
		lease := &coordinationv1.Lease{ObjectMeta: enrolment(host)}
		lease.Annotations = map[string]string{agentprotocol.KeyAnnotation: key}
		w.Others = []client.Object{lease, &corev1.ServiceAccount{ObjectMeta: hostkey.Named(host)}}
	}
}

func TestEnsureCreated(t *testing.T) {
	one, two := first.Recipient().String(), second.Recipient().String()
	ft.Run(t, calling(false), ft.Cases[state]{
		"a new host is open":                    {Given: func(w *ft.World) { w.Free("a1").Status.Machine = nil }, State: state{Open: true}},
		"a key is stored before it is answered": {Given: offered(one, ""), State: state{Open: true, Stored: one}},
		"the answer is sealed to it":            {Given: offered(one, one), State: state{true, one, "a1"}},
		"a second key gets none":                {Given: offered(two, one), State: state{Open: true, Stored: one}},
		"what is no key is named":               {Given: offered("text", ""), Want: []string{"invalid InvalidCredentials"}, State: state{Open: true}},
		"the first heartbeat ends the line": {
			Given: func(w *ft.World) { offered(one, one)(w); w.Hosts[0].Status.Machine = &v1alpha1.Machine{} }, State: state{Stored: one},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	ft.Run(t, calling(true), ft.Cases[state]{"an unused line ends": {Given: offered("", "")}})
}
