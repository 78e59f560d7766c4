package certificates

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/keyutil"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestOwnCAWhoseCertificatesNobodyWouldAccept(t *testing.T) {
	for name, c := range map[string]struct {
		template x509.Certificate
		want     string
	}{
		"no constraint":    {want: "True Available"},
		"other names only": {x509.Certificate{PermittedDNSDomains: []string{"example.com"}}, "False InvalidCA"},
		"servers only":     {x509.Certificate{ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}, "False InvalidCA"},
	} {
		t.Run(name, func(t *testing.T) {
			w, ca := tt.NewWorld(t), c.template
			ca.Subject, ca.IsCA, ca.BasicConstraintsValid = pkix.Name{CommonName: "mine"}, true, true
			ca.NotBefore, ca.NotAfter = w.Now.AddDate(-1, 0, 0), w.Now.AddDate(5, 0, 0)
			private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
			w.Must(err)
			signed, err := x509.CreateCertificate(rand.Reader, &ca, &ca, private.Public(), private)
			w.Must(err)
			privatePEM, err := keyutil.MarshalPrivateKeyToPEM(private)
			w.Must(err)
			w.Put(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "mine"}, Data: map[string][]byte{
				"tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), "tls.key": privatePEM,
			}})
			w.Tenant.Spec.Certificates.CASecretName = "mine"
			w.Placed()
			w.Hold(v1alpha1.ConditionDataStoreReady)
			testenv.Equal(t, "conditions", tt.Conditions{"CertificatesReady": c.want}, w.Call(ensureCreated(w)).Result.Conditions)
		})
	}
}
