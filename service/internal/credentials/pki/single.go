package pki

import (
	"time"
)

// IssueAlone returns a client's pair, and the certificate of a CA that has signed nothing else. The CA's key is dropped, so to stop
// trusting that certificate is to revoke the one client. Both last until end.
func IssueAlone(caName string, leaf Leaf, now, end time.Time) (client Pair, caCert []byte, err error) {
	pair, err := newCAUntil(caName, now, end)
	if err != nil {
		return Pair{}, nil, err
	}
	ca, err := ParseCA(pair, now)
	if err != nil {
		return Pair{}, nil, err
	}
	client, err = ca.Issue(leaf, now)
	return client, pair.Cert, err
}

// CommonName returns that of the first certificate in PEM text, or "".
func CommonName(text []byte) string {
	cert, err := parseCertificate(text)
	if err != nil {
		return ""
	}
	return cert.Subject.CommonName
}

// First returns the first certificate in PEM text and nothing else, or nil.
func First(text []byte) []byte {
	cert, err := parseCertificate(text)
	if err != nil {
		return nil
	}
	return encode("CERTIFICATE", cert.Raw)
}
