package nodecatest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"net"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// CA is a certificate authority. All have the same subject, so only their keys tell them apart.
type CA struct {
	cert *x509.Certificate
	key  crypto.Signer
}

// NewCA makes one.
func NewCA() *CA {
	key := newKey()
	return &CA{key: key, cert: must(cert.NewSelfSignedCACert(cert.Config{CommonName: "kubernetes"}, key))}
}

// Fingerprint is what a Node's annotation says of the CA.
func (ca *CA) Fingerprint() string {
	sum := sha256.Sum256(ca.cert.Raw)
	return hex.EncodeToString(sum[:])
}

// Issue returns a new certificate and its key, in PEM. It serves a client, or a server on the loopback address.
func (ca *CA) Issue(user string) (certificate, key []byte) {
	private := newKey()
	return ca.sign(pkix.Name{CommonName: user}, private.Public()), must(keyutil.MarshalPrivateKeyToPEM(private))
}

func (ca *CA) sign(subject pkix.Name, key crypto.PublicKey) []byte {
	der := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: subject, NotBefore: time.Now().Add(-time.Minute), NotAfter: time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}, ca.cert, key, ca.key))
	return pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: der})
}

// Bundle returns the CAs' certificates in PEM.
func Bundle(cas ...*CA) []byte {
	var bundle []byte
	for _, ca := range cas {
		bundle = append(bundle, must(cert.EncodeCertificates(ca.cert))...)
	}
	return bundle
}

func newKey() crypto.Signer { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

// must is for what cannot fail unless the simulation is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
