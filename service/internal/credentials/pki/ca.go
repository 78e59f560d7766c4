// Package pki makes and renews P-256 certificates.
package pki

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
)

const (
	caLifetime = 10 * 365 * 24 * time.Hour
	// backdate lets a machine whose clock is a little behind accept a new certificate.
	backdate = 5 * time.Minute
)

// Pair is a certificate and its private key, in PEM.
type Pair struct {
	Cert, Key []byte
}

// CA signs certificates.
type CA struct {
	cert *x509.Certificate
	key  crypto.PrivateKey
}

// NewCA makes a self-signed CA that lasts ten years.
func NewCA(commonName string, now time.Time) (Pair, error) {
	return newCAUntil(commonName, now, now.Add(caLifetime))
}

func newCAUntil(commonName string, now, end time.Time) (Pair, error) {
	return sign(nil, &x509.Certificate{
		Subject:               pkix.Name{CommonName: commonName},
		NotBefore:             now.Add(-backdate),
		NotAfter:              end,
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		BasicConstraintsValid: true,
		IsCA:                  true,
	})
}

// ParseCA checks that pair is a CA that can sign now. Its errors never quote the key.
func ParseCA(pair Pair, now time.Time) (*CA, error) {
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	switch {
	case err != nil:
		return nil, microerror.Mask(err)
	case !parsed.Leaf.IsCA:
		return nil, microerror.Mask(errors.New("the certificate is not a CA's"))
	case now.After(parsed.Leaf.NotAfter):
		return nil, microerror.Mask(fmt.Errorf("the CA expired on %s", parsed.Leaf.NotAfter.Format(time.DateOnly)))
	}
	return &CA{cert: parsed.Leaf, key: parsed.PrivateKey}, nil
}

// sign makes a key and a certificate for it. Without a CA, the certificate signs itself.
func sign(ca *CA, template *x509.Certificate) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, microerror.Mask(err)
	}
	if ca == nil {
		ca = &CA{cert: template, key: key}
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, ca.cert, key.Public(), ca.key)
	if err != nil {
		return Pair{}, microerror.Mask(err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return Pair{}, microerror.Mask(err)
	}
	return Pair{Cert: encode("CERTIFICATE", cert), Key: encode("PRIVATE KEY", keyDER)}, nil
}

func encode(blockType string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: blockType, Bytes: der})
}

// parseCertificate returns the first certificate in PEM text.
func parseCertificate(text []byte) (*x509.Certificate, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.New("there is no PEM certificate")
	}
	return x509.ParseCertificate(block.Bytes)
}
