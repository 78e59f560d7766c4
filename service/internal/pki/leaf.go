package pki

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// LeafLifetime is how long a leaf lasts, unless its CA ends sooner.
const LeafLifetime = 365 * 24 * time.Hour

// Leaf describes a certificate that a CA should sign.
type Leaf struct {
	CommonName string
	Groups     []string
	// Hosts are the DNS names and IP addresses of a server.
	Hosts []string
	// Client lets the certificate authenticate a client. One with Hosts can always serve.
	Client bool
}

// Issue signs a new key for leaf.
func (ca *CA) Issue(leaf Leaf, now time.Time) (Pair, error) {
	template := leaf.template()
	template.NotBefore, template.NotAfter = now.Add(-backdate), now.Add(LeafLifetime)
	if template.NotAfter.After(ca.cert.NotAfter) {
		template.NotAfter = ca.cert.NotAfter
	}
	return sign(ca, template)
}

// Current reports whether pair is this CA's certificate for exactly leaf, and
// has not yet used two thirds of its life.
func (ca *CA) Current(pair Pair, leaf Leaf, now time.Time) bool {
	parsed, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return false
	}
	have, want := parsed.Leaf, leaf.template()
	issued := have.NotBefore.Add(backdate)
	// Renewing a leaf that ends with its CA would gain nothing.
	fresh := now.Before(issued.Add(have.NotAfter.Sub(issued)/3*2)) || have.NotAfter.Equal(ca.cert.NotAfter)
	return fresh &&
		have.CheckSignatureFrom(ca.cert) == nil &&
		have.Subject.CommonName == want.Subject.CommonName &&
		sets.New(have.Subject.Organization...).Equal(sets.New(want.Subject.Organization...)) &&
		slices.Equal(have.ExtKeyUsage, want.ExtKeyUsage) &&
		slices.Equal(have.DNSNames, want.DNSNames) &&
		slices.EqualFunc(have.IPAddresses, want.IPAddresses, net.IP.Equal)
}

func (l Leaf) template() *x509.Certificate {
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: l.CommonName, Organization: l.Groups},
		KeyUsage: x509.KeyUsageDigitalSignature,
	}
	for _, host := range sets.List(sets.New(l.Hosts...)) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	if len(l.Hosts) > 0 {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if l.Client {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	}
	return template
}
