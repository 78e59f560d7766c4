package credential

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	at "berth.dev/berth/service/internal/controller/tenantaccess/accesstest"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
	pt "berth.dev/berth/service/internal/poolplan/poolplantest"
)

func begin(w pt.World) (*controllercontext.Context, func(context.Context, *controllercontext.Context) error) {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	cc := controllercontext.New(chain.NewPass(w.Objects.Client, pt.Stored(w, at.Access()), pt.Now))
	if tenant := at.Tenant(); w.Find(tenant) {
		cc.Tenant, cc.Record = tenant, at.Record()
		cc.Record.Rotation = tenant.Status.Certificates.Rotation
	}
	if cc.Object.DeletionTimestamp != nil {
		return cc, r.EnsureDeleted
	}
	return cc, r.EnsureCreated
}

// holder describes the stored kubeconfig, whose certificate must be one of the stored CA's.
func holder(w pt.World, cc *controllercontext.Context) string {
	secret := &corev1.Secret{ObjectMeta: accesskey.Secret(cc.Object)}
	if !w.Find(secret) || secret.Data == nil {
		return ""
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(secret.Data[v1alpha1.KubeconfigKey])
	w.Must(err)
	pair, err := tls.X509KeyPair(config.CertData, config.KeyData)
	w.Must(err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(secret.Data[accesskey.CA])
	_, err = pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, CurrentTime: pt.Now, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	w.Must(err)
	subject := pair.Leaf.Subject
	text := fmt.Sprint(subject.CommonName, slices.Sorted(slices.Values(subject.Organization)), pair.Leaf.NotAfter.Sub(pt.Now), " at ", config.Host)
	if cc.Object.Status.CredentialID == "" {
		text += ", new"
	}
	// As trust would.
	cc.Object.Status.CredentialID = accesskey.CredentialID(cc.Issued)
	w.Put(cc.Object)
	return strings.Replace(text, accesskey.Group(cc.Object), "own", 1)
}

func TestEnsure(t *testing.T) {
	const ann = "ann[own readers] 1h0m0s at https://api.example.com:443"
	exists := pt.With("", at.Tenant())
	tenant := func(edit func(*v1alpha1.TenantCluster)) func(pt.World) {
		edited := at.Tenant()
		edit(edited)
		return pt.With("", edited)
	}
	strict := &v1alpha1.TenantPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1alpha1.TenantPolicySpec{AllowedAccessRoles: []string{"edit"}}}
	ended := func(classAndReason string) pt.Result {
		return pt.Result{Writes: []string{"delete Secret ann-access"}, Errors: []string{classAndReason}}
	}
	pt.Run(t, begin, holder, pt.Cases[string]{
		"it is issued":        {Given: exists, Want: pt.Wrote("create Secret"), State: ann + ", new"},
		"a policy refuses it": {Given: pt.With("", at.Tenant(), strict), Want: pt.Fails("invalid PolicyViolated"), Says: []string{"the role view"}},
		"without a ttl it has the policy's": {
			Given: pt.With("", at.Tenant(), at.Access(func(a *v1alpha1.TenantAccess) { a.Spec.TTL = nil }),
				&v1alpha1.TenantPolicy{ObjectMeta: strict.ObjectMeta, Spec: v1alpha1.TenantPolicySpec{MaxTTL: at.Access().Spec.TTL}}),
			Want: pt.Wrote("create Secret"), State: ann + ", new",
		},
		"a later policy leaves it": {Given: exists, Then: pt.With("", strict), State: ann},
		"a new address keeps it": {
			Given: exists, Then: tenant(func(t *v1alpha1.TenantCluster) { t.Status.Endpoint.Port = 4430 }), Want: pt.Wrote("update Secret ann-access"), State: ann + "0",
		},
		"so does a time without one": {
			Given: exists, Then: tenant(func(t *v1alpha1.TenantCluster) { t.Status.Endpoint.Host = "" }), Want: pt.Fails("waiting TenantUnavailable"), State: ann,
		},
		"a revocation replaces it": {
			Given: exists, Then: tenant(func(t *v1alpha1.TenantCluster) { t.Status.Certificates.Rotation.Kubeconfigs.Target = 1 }),
			Want: pt.Wrote("update Secret ann-access"), State: ann + ", new",
		},
		"it ends with its ttl": {
			Given: exists, Then: pt.With("", at.Access(func(a *v1alpha1.TenantAccess) { a.Spec.TTL.Duration = 0 })), Want: ended("waiting Expired"),
		},
		"with its tenant":     {Given: exists, Then: func(w pt.World) { w.Remove(at.Tenant()) }, Want: ended("invalid TenantNotFound")},
		"and with its object": {Given: exists, Then: pt.With("", at.Access(at.Deleted)), Want: pt.Wrote("delete Secret ann-access")},
		"an unclaimed tenant": {
			Given: tenant(func(t *v1alpha1.TenantCluster) { delete(t.Labels, v1alpha1.TenantClaimLabel) }), Want: pt.Fails("invalid ValidationFailed"),
		},
		"another's Secret of the name": {Given: pt.With("", at.Tenant(), &corev1.Secret{ObjectMeta: pt.Named("ann-access")}), Want: pt.Fails("invalid NameTaken")},
		"too many": {
			Given: func(w pt.World) {
				exists(w)
				for i := range accesskey.MaxPerTenant {
					other := &corev1.Secret{ObjectMeta: pt.Named(fmt.Sprint("s", i))}
					other.Labels = map[string]string{v1alpha1.TenantIDLabel: at.Tenant().Status.ID, v1alpha1.AccessIDLabel: "a"}
					w.Put(other)
				}
			},
			Want: pt.Fails("invalid TooManyAccesses"),
		},
	})
}
