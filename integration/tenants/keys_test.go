//go:build e2e

package tenants_test

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"berth.dev/berth/integration/internal/e2e"
)

// authority is a CA of a company's own.
type authority struct {
	certificate *x509.Certificate
	key         *rsa.PrivateKey
	cert, pem   []byte
}

func newAuthority(t *testing.T, name string, issuer *authority) *authority {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	e2e.Must(t, err)
	a := &authority{key: key, certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(5, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}}
	issuer = cmp.Or(issuer, a)
	der, err := x509.CreateCertificate(rand.Reader, a.certificate, issuer.certificate, key.Public(), issuer.key)
	e2e.Must(t, err)
	a.certificate, err = x509.ParseCertificate(der)
	e2e.Must(t, err)
	a.cert, _ = cert.EncodeCertificates(a.certificate)
	a.pem, _ = keyutil.MarshalPrivateKeyToPEM(key)
	return a
}

// TestOwnKeys brings an intermediate CA with its root first, and a key for tokens.
func TestOwnKeys(t *testing.T) {
	namespace, root := e2e.Namespace(t, "own-keys"), newAuthority(t, "root", nil)
	own, signer := newAuthority(t, "intermediate", root), newAuthority(t, "only its key is used", nil)
	ca := &corev1.Secret{ObjectMeta: e2e.Named(namespace, "ca"), Data: map[string][]byte{
		"tls.crt": slices.Concat(root.cert, own.cert), "tls.key": pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: []byte("sealed")}),
	}}
	tokens := &corev1.Secret{ObjectMeta: e2e.Named(namespace, "tokens"), Data: map[string][]byte{"sa.key": signer.pem}}
	e2e.Must(t, errors.Join(e2e.Management.Create(t.Context(), ca), e2e.Management.Create(t.Context(), tokens)))
	tenant := e2e.Create(t, namespace, "blue", func(s *spec) {
		s.Certificates.CASecretName, s.Certificates.ServiceAccountKeySecretName = ca.Name, tokens.Name
	})
	tenant.AwaitCondition(t, "Stalled=True/InvalidCA", "tls.key is encrypted with a passphrase")
	e2e.Patch(t, ca, `{"stringData": {"tls.key": %q}}`, own.pem)
	c := tenant.Enter(t)
	config := c.Config(t)

	t.Log("Python connects, with the kubeconfig's CAs and with those of a pod")
	c.AwaitOutput(t, string(root.cert), "get", "configmap", "kube-root-ca.crt", "-o", `jsonpath={.data.ca\.crt}`)
	for _, trusted := range []string{string(config.CAData), c.Kubectl(t, "get", "configmap", "kube-root-ca.crt", "-o", `jsonpath={.data.ca\.crt}`)} {
		const script = "import ssl, sys, urllib.request as u; print(u.urlopen(sys.argv[1], context=ssl.create_default_context(cadata=sys.argv[2])).status)"
		out, err := exec.CommandContext(t.Context(), "python3", "-c", script, config.Host+"/version", trusted).CombinedOutput()
		e2e.Must(t, errors.Join(err, e2e.Same("200\n", string(out))))
	}

	t.Log("the root lets nobody in, and no node trusts it")
	outsider := rest.AnonymousClientConfig(config)
	outsider.CertData, _ = cert.EncodeCertificates(&x509.Certificate{Raw: e2e.Sign(t, root.cert, root.pem, "system:kube-controller-manager").Certificate[0]})
	outsider.KeyData = root.pem
	_, err := e2e.Client(t, outsider).CoreV1().Secrets("default").List(t.Context(), metav1.ListOptions{})
	e2e.Must(t, errors.Join(e2e.Same(true, apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err)),
		e2e.Same(1, strings.Count(c.Berth(t, "join-command"), "sha256:"))))

	t.Log("tokens are signed with the user's key, and then with its successor")
	signedBy := func(key *rsa.PrivateKey) error {
		token := strings.TrimSpace(c.Kubectl(t, "create", "token", "default"))
		at := strings.LastIndex(token, ".")
		signature, err := base64.RawURLEncoding.DecodeString(token[at+1:])
		sum := sha256.Sum256([]byte(token[:at]))
		return errors.Join(err, rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, sum[:], signature))
	}
	e2e.Must(t, signedBy(signer.key))
	next := newAuthority(t, "only its key is used", nil)
	e2e.Patch(t, tokens, `{"stringData": {"sa.key": %q}}`, next.pem)
	c.AwaitCondition(t, "Stalled=True/InvalidKey", "berth rotate --service-account")
	c.Berth(t, "rotate", "--service-account")
	e2e.Must(t, signedBy(next.key))
}
