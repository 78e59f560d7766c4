package tenantapi

import (
	"context"
	"crypto/tls"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
)

// Servers asks single API servers of a tenant, each at the address in [Access].Service. Its methods wait for the answer.
type Servers interface {
	// ClientCAs returns the common names of the CAs whose clients the server accepts now.
	ClientCAs(ctx context.Context, server Access) ([]string, error)
	// HasRBAC reports whether the tenant has an object of a resource such as clusterroles.
	HasRBAC(ctx context.Context, server Access, resource, name string) (bool, error)
}

// Dialer implements [Servers] with a connection for each call.
type Dialer struct{}

// ClientCAs implements [Servers]. The server lists them in the handshake, so no credential has to be tried.
func (Dialer) ClientCAs(ctx context.Context, server Access) (names []string, err error) {
	transport, err := newTransport(server.CA, server.Cert, server.Key)
	if err != nil {
		return nil, err
	}
	transport.TLSClientConfig.GetClientCertificate = func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		for _, subject := range request.AcceptableCAs {
			var parts pkix.RDNSequence
			var name pkix.Name
			if _, err := asn1.Unmarshal(subject, &parts); err == nil {
				name.FillFromRDNSequence(&parts)
				names = append(names, name.CommonName)
			}
		}
		return &tls.Certificate{}, nil
	}
	plain, err := transport.DialContext(ctx, "tcp", server.Service)
	if err != nil {
		return nil, errors.New(explain(err))
	}
	conn := tls.Client(plain, transport.TLSClientConfig)
	defer func() { _ = conn.Close() }() // Nothing was written that could be lost.
	if err := conn.HandshakeContext(ctx); err != nil {
		return nil, errors.New(explain(err))
	}
	return names, nil
}

// HasRBAC implements [Servers].
func (Dialer) HasRBAC(ctx context.Context, server Access, resource, name string) (bool, error) {
	transport, err := newTransport(server.CA, server.Cert, server.Key)
	if err != nil {
		return false, err
	}
	address := url.URL{Scheme: "https", Host: server.Service, Path: path.Join("/apis/rbac.authorization.k8s.io/v1", resource, name)}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return false, err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false, errors.New(explain(err))
	}
	_ = response.Body.Close() // Only the status counts.
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		return false, fmt.Errorf("it answers %d", response.StatusCode)
	}
	return response.StatusCode == http.StatusOK, nil
}
