package certificates

import (
	"bytes"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/keyutil"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/credentials/pki"
)

func TestOwnSigningKey(t *testing.T) {
	private, err := keyutil.MakeEllipticPrivateKeyPEM()
	mine, unusable := pki.ImportSigningKey(pki.Bundle{"sa.key": private})
	if err := errors.Join(err, unusable); err != nil {
		t.Fatal(err)
	}
	offer := func(w *tt.World, text []byte) {
		w.Tenant.Spec.Certificates.ServiceAccountKeySecretName = "mine"
		w.Put(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "mine"}, Data: map[string][]byte{"any": text}})
	}
	fresh := func(text []byte) func(*tt.World) {
		return func(w *tt.World) { w.Placed(); w.Hold(v1alpha1.ConditionDataStoreReady); offer(w, text) }
	}
	type state struct{ Mine, Next bool }
	observe := func(_ *tt.World, pass tt.Pass) state {
		return state{pass.Record != nil && bytes.Equal(pass.Record.Keys["sa.pub"], mine.Public), pass.NewSigningKey != nil}
	}
	invalid := tt.Result{Conditions: tt.Conditions{"CertificatesReady": "False InvalidKey"}, Errors: []string{"invalid InvalidKey"}}
	runsOn := invalid
	runsOn.RequeueAfter = renewalCheck
	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"a new tenant": {
			Reason: "The key is copied.", Given: fresh(private), State: state{Mine: true},
			Want: tt.Result{
				Writes: []string{"create Secret keyring", "create Secret demo-ID-pki"}, Conditions: tt.Conditions{"CertificatesReady": "True Available"},
				RequeueAfter: renewalCheck,
			},
		},
		"the public half": {Reason: "No key of Berth's takes its place.", Given: fresh(mine.Public), Want: invalid, Says: []string{"no private key"}},
		"another key": {
			Reason: "Taking it at once would end every token.", Given: (*tt.World).Running, Then: func(w *tt.World) { offer(w, private) },
			Want: runsOn, Says: []string{"berth rotate --service-account"},
		},
		"another key, with a rotation": {
			Reason: "The rotation brings it in.", Given: (*tt.World).Running, Want: tt.Result{RequeueAfter: renewalCheck}, State: state{Next: true},
			Then: func(w *tt.World) { offer(w, private); w.Tenant.Spec.Certificates.Rotation.ServiceAccount = 1 },
		},
	})
}
