package readaccess

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/credentials/accesskey"
	"berth.dev/berth/service/internal/credentials/pki"
)

func ensure(w *tt.World) tt.Method {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

type state struct {
	CAs     int
	Roles   []string
	Awaited string
}

// granted adds an access with its Secret, as changed by edit.
func granted(edit func(*v1alpha1.TenantAccess, *corev1.Secret)) func(*tt.World) {
	return func(w *tt.World) {
		w.Running()
		access := &v1alpha1.TenantAccess{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "ann", UID: "uid", CreationTimestamp: metav1.NewTime(tt.Now)},
			Spec:       v1alpha1.TenantAccessSpec{ClusterName: "demo", ClusterRole: "view", TTL: &metav1.Duration{Duration: time.Hour}},
		}
		ca, err := pki.NewCA("ca", tt.Now)
		w.Must(err)
		secret := &corev1.Secret{ObjectMeta: accesskey.Secret(access), Data: map[string][]byte{
			accesskey.CA: ca.Cert, accesskey.Epoch: []byte(accesskey.EpochOf(w.Context().Record)),
		}}
		secret.OwnerReferences = []metav1.OwnerReference{*accesskey.Owner(access).Reference}
		edit(access, secret)
		w.Put(access, secret)
	}
}

func TestEnsureCreated(t *testing.T) {
	type access = v1alpha1.TenantAccess
	observe := func(_ *tt.World, pass tt.Pass) state {
		found := pass.Accesses
		return state{bytes.Count(found.CAs, []byte("BEGIN")), slices.Collect(maps.Values(found.Roles)), found.Awaited}
	}
	tt.Run(t, ensure, observe, tt.Cases[state]{
		"no keys yet": {},
		"a new one":   {Given: granted(func(*access, *corev1.Secret) {}), State: state{1, []string{"view"}, "ann"}},
		"an accepted one wakes nothing": {
			Given: granted(func(a *access, _ *corev1.Secret) { a.Status.CredentialID, a.Spec.ClusterRole = "id", "" }), State: state{CAs: 1},
		},
		"another tenant's": {Given: granted(func(a *access, _ *corev1.Secret) { a.Spec.ClusterName = "other" })},
		"an expired one":   {Given: granted(func(a *access, _ *corev1.Secret) { a.Spec.TTL.Duration = 0 })},
		"one that is being deleted": {
			Given: granted(func(a *access, _ *corev1.Secret) {
				a.DeletionTimestamp, a.Finalizers = &a.CreationTimestamp, []string{"a/b"}
			}),
		},
		"one from before a revocation": {Given: granted(func(_ *access, s *corev1.Secret) { s.Data[accesskey.Epoch] = []byte("earlier") })},
		"a Secret of someone else's":   {Given: granted(func(_ *access, s *corev1.Secret) { s.OwnerReferences = nil })},
		"a damaged certificate":        {Given: granted(func(_ *access, s *corev1.Secret) { s.Data[accesskey.CA] = s.Data[accesskey.CA][:200] })},
	})
}
