package certificates

import (
	"bytes"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/testenv"
)

func TestOwnCA(t *testing.T) {
	mine, err := pki.NewCA("mine", tt.Now)
	if err != nil {
		t.Fatal(err)
	}
	offer := func(w *tt.World, data map[string][]byte) {
		w.Tenant.Spec.Certificates.CASecretName = "mine"
		w.Put(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "mine"}, Data: data})
	}
	whole := map[string][]byte{"tls.crt": mine.Cert, "tls.key": mine.Key}
	fresh := func(data map[string][]byte) func(*tt.World) {
		return func(w *tt.World) { w.Placed(); w.Hold(v1alpha1.ConditionDataStoreReady); offer(w, data) }
	}
	type state struct{ Mine, Files, Next bool }
	observe := func(_ *tt.World, pass tt.Pass) state {
		return state{pass.Record != nil && bytes.Equal(pass.Record.Keys.Pair(key.CA).Cert, mine.Cert), pass.FilesDigest != "", pass.NewCA != nil}
	}
	invalid := tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False InvalidCA"}, Errors: []string{"invalid InvalidCA"}}
	runsOn := invalid
	runsOn.RequeueAfter = renewalCheck

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"a new tenant": {
			Reason: "The CA is copied, and the Secret is not written.",
			Given:  fresh(whole),
			Want: tt.Result{
				Writes: []string{"create Secret keyring", "create Secret demo-ID-pki"}, Conditions: tt.Conditions{"CertificatesReady": "True Available"},
				RequeueAfter: renewalCheck,
			},
			State: state{Mine: true, Files: true},
		},
		"a new tenant with a broken one": {
			Reason: "No CA of Berth's takes its place.",
			Given:  fresh(map[string][]byte{"tls.crt": mine.Cert}),
			Want:   invalid,
			Says:   []string{"team/mine", "tls.key"},
		},
		"broken later": {
			Reason: "The tenant's leaves go on being renewed from its copy.",
			Given:  fresh(whole),
			Then:   func(w *tt.World) { w.Record(v1alpha1.HistoryCreated, tt.Version, 0); offer(w, nil) },
			Want:   runsOn,
			State:  state{Mine: true, Files: true},
			Says:   []string{"runs on"},
		},
		"another CA": {
			Reason: "Taking it at once would lock out every node.",
			Given:  func(w *tt.World) { w.Running() },
			Then:   func(w *tt.World) { offer(w, whole) },
			Want:   runsOn,
			State:  state{Files: true},
			Says:   []string{"berth rotate --ca"},
		},
		"another CA, with a rotation": {
			Reason: "The rotation brings it in.",
			Given:  func(w *tt.World) { w.Running() },
			Then:   func(w *tt.World) { offer(w, whole); w.Tenant.Spec.Certificates.Rotation.CA = 1 },
			Want:   tt.Result{RequeueAfter: renewalCheck},
			State:  state{Files: true, Next: true},
		},
	})
}

func TestShortLeavesAreRenewedAtTwoThirds(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	w.Tenant.Spec.Certificates.LeafLifetime = &metav1.Duration{Duration: 3 * time.Minute}
	ensure := ensureCreated(w)
	first := w.Call(ensure)
	testenv.Equal(t, "the next pass", 2*time.Minute+time.Second, first.Result.RequeueAfter)
	testenv.Equal(t, "the end", w.Now.Add(3*time.Minute), first.Object.Status.Certificates.ExpiresAt.Time)
	w.Now = w.Now.Add(2*time.Minute - time.Second)
	testenv.Equal(t, "writes just before", nil, w.Call(ensure).Result.Writes)
	w.Now = w.Now.Add(time.Second)
	w.Call(ensure)
	testenv.Equal(t, "the end afterwards", w.Now.Add(3*time.Minute), w.Tenant.Status.Certificates.ExpiresAt.Time)
}
