package pki

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// ImportCA finds a user's CA among the entries of a Secret, and returns it without its chain, which may be in any order.
// Its errors never quote the key.
func ImportCA(files Bundle, now time.Time) (*CA, Pair, error) {
	// Where both are present, ca.crt is the CA's own issuer.
	name := "tls"
	if len(files.Pair(name).Key) == 0 {
		name = "ca"
	}
	given := files.Pair(name)
	if len(given.Cert) == 0 || len(given.Key) == 0 {
		return nil, Pair{}, errors.New("it needs the entries tls.crt and tls.key, or ca.crt and ca.key")
	}
	_, key, err := importKey(name+".key", given.Key)
	if err != nil {
		return nil, Pair{}, err
	}
	chain, err := cert.ParseCertsPEM(Tidy(given.Cert))
	if err != nil {
		return nil, Pair{}, fmt.Errorf("%s.crt holds no certificate in PEM that can be read", name)
	}
	pairOf := func(c *x509.Certificate) Pair { return Pair{Cert: encode("CERTIFICATE", c.Raw), Key: key} }
	at := slices.IndexFunc(chain, func(c *x509.Certificate) bool {
		_, err := tls.X509KeyPair(pairOf(c).Cert, key)
		return err == nil
	})
	if at < 0 {
		return nil, Pair{}, fmt.Errorf("%[1]s.key does not match any certificate in %[1]s.crt", name)
	}
	ca, err := ParseCA(pairOf(chain[at]), now)
	switch {
	case err != nil:
		return nil, Pair{}, fmt.Errorf("%s.crt and %s.key: %w", name, name, err)
	case ca.cert.KeyUsage != 0 && ca.cert.KeyUsage&x509.KeyUsageCertSign == 0:
		return nil, Pair{}, fmt.Errorf("the key usage of %s.crt does not let it sign certificates", name)
	case now.Add(backdate).Before(ca.cert.NotBefore):
		return nil, Pair{}, fmt.Errorf("%s.crt is not valid before %s", name, ca.cert.NotBefore.Format(time.RFC3339))
	}
	return ca, pairOf(chain[at]), nil
}

// Issuers returns those certificates of pool that lead from any of the pairs up to its root, each once and in a fixed order.
func Issuers(pool []byte, pairs ...Pair) []byte {
	candidates, _ := cert.ParseCertsPEM(Tidy(pool))
	var known []*x509.Certificate
	for _, pair := range pairs {
		if parsed, err := parseCertificate(pair.Cert); err == nil {
			known = append(known, parsed)
		}
	}
	var found [][]byte
	for i := 0; i < len(known); i++ {
		// The first of a subject and key counts, so that a renewed certificate replaces the last.
		at := slices.IndexFunc(candidates, func(c *x509.Certificate) bool {
			return bytes.Equal(c.RawSubject, known[i].RawIssuer) && known[i].CheckSignatureFrom(c) == nil
		})
		if at >= 0 && !slices.ContainsFunc(known, func(k *x509.Certificate) bool {
			return (&CA{cert: k}).Same(Pair{Cert: encode("CERTIFICATE", candidates[at].Raw)})
		}) {
			known, found = append(known, candidates[at]), append(found, encode("CERTIFICATE", candidates[at].Raw))
		}
	}
	slices.SortFunc(found, bytes.Compare)
	return slices.Concat(found...)
}

// SigningKey is a key for service account tokens, in PEM.
type SigningKey struct{ Private, Public []byte }

// ImportSigningKey finds a user's key among the entries of a Secret. Its errors never quote the key.
func ImportSigningKey(files Bundle) (SigningKey, error) {
	names := []string{"sa.key", "tls.key"}
	if len(files) == 1 {
		names = slices.Collect(maps.Keys(files))
	}
	at := slices.IndexFunc(names, func(name string) bool { return len(files[name]) > 0 })
	if at < 0 {
		return SigningKey{}, errors.New("it needs the entry sa.key or tls.key")
	}
	key, private, err := importKey(names[at], files[names[at]])
	if err != nil {
		return SigningKey{}, err
	}
	long, isRSA := key.(*rsa.PrivateKey)
	curved, isECDSA := key.(*ecdsa.PrivateKey)
	if fit := isRSA && long.N.BitLen() >= 2048 || isECDSA && curved.Curve != elliptic.P224(); !fit {
		return SigningKey{}, fmt.Errorf("%s must be RSA of at least 2048 bits, or ECDSA on P-256, P-384 or P-521", names[at])
	}
	public, err := x509.MarshalPKIXPublicKey(key.(crypto.Signer).Public())
	return SigningKey{Private: private, Public: encode("PUBLIC KEY", public)}, err
}

// importKey also returns the key in the one form that Berth stores.
func importKey(name string, text []byte) (crypto.PrivateKey, []byte, error) {
	key, err := keyutil.ParsePrivateKeyPEM(Tidy(text))
	// Both of PEM's ways to encrypt a key say so in this word.
	if err != nil && bytes.Contains(text, []byte("ENCRYPTED")) {
		return nil, nil, fmt.Errorf("%s is encrypted with a passphrase; store what openssl pkey -in FILE prints", name)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%s holds no private key in PEM that can be read", name)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return key, encode("PRIVATE KEY", der), err
}

// Tidy undoes what editors and pasting do to PEM: a byte order mark, indentation and carriage returns.
func Tidy(text []byte) (lines []byte) {
	for line := range bytes.Lines(text) {
		lines = append(append(lines, bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))...), '\n')
	}
	return lines
}
