package pki

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
)

// Bundle is the data of a Secret, in which the pair NAME is NAME.crt and NAME.key.
type Bundle map[string][]byte

// Pair returns the pair of a name.
func (b Bundle) Pair(name string) Pair { return Pair{Cert: b[name+".crt"], Key: b[name+".key"]} }

// Put stores a pair under a name.
func (b Bundle) Put(name string, pair Pair) { b[name+".crt"], b[name+".key"] = pair.Cert, pair.Key }

// CA parses the pair of a name as a CA.
func (b Bundle) CA(name string, now time.Time) (*CA, error) {
	ca, err := ParseCA(b.Pair(name), now)
	if err != nil {
		return nil, microerror.Mask(fmt.Errorf("%s.crt and %s.key: %w", name, name, err))
	}
	return ca, nil
}

// AddCA stores a new CA under a name.
func (b Bundle) AddCA(name, commonName string, now time.Time) error {
	pair, err := NewCA(commonName, now)
	if err == nil {
		b.Put(name, pair)
	}
	return err
}

// EnsureLeaf issues the pair of a name, unless the one in the bundle is current.
func (b Bundle) EnsureLeaf(name string, ca *CA, leaf Leaf, now time.Time) error {
	if ca.Current(b.Pair(name), leaf, now) {
		return nil
	}
	pair, err := ca.Issue(leaf, now)
	if err == nil {
		b.Put(name, pair)
	}
	return err
}

// AddSigningKey stores a new RSA key as NAME.key and NAME.pub.
func (b Bundle) AddSigningKey(name string) error {
	key, err := takeSigningKey()
	if err != nil {
		return microerror.Mask(err)
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return microerror.Mask(err)
	}
	b[name+".key"], b[name+".pub"] = encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)), encode("PUBLIC KEY", public)
	return nil
}

// PutSigningKey stores a key as NAME.key and NAME.pub.
func (b Bundle) PutSigningKey(name string, key SigningKey) {
	b[name+".key"], b[name+".pub"] = key.Private, key.Public
}

// Remove drops the pair of a name.
func (b Bundle) Remove(name string) {
	delete(b, name+".crt")
	delete(b, name+".key")
}

// Trusted returns the certificates of the named pairs that exist. Their order does not depend on which one signs.
func (b Bundle) Trusted(names ...string) []byte {
	var certificates [][]byte
	for _, name := range names {
		certificates = append(certificates, b.Pair(name).Cert)
	}
	slices.SortFunc(certificates, bytes.Compare)
	return slices.Concat(certificates...)
}
