// Package tenantapi talks to tenants' API servers. A tenant's admin controls
// the answers, so each call has a deadline and reads a bounded amount.
package tenantapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"berth.dev/berth/service/internal/dialguard"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/owned"
)

const (
	dialTimeout    = time.Second
	requestTimeout = 5 * time.Second
	maxProbeBytes  = 16 << 10
	maxAddresses   = 32
)

// Target says how to probe one tenant. A change of any field starts a new probe at once.
type Target struct {
	// Service is the host:port of the tenant's Service inside the management cluster.
	Service string
	// Advertised is the host:port in the kubeconfig. Its host is the name that
	// the server's certificate is checked against, at either address.
	Advertised string
	// PodsHost is set if the tenant's pods dial another host than that.
	PodsHost string
	// CA, Cert and Key are those in the kubeconfig, in PEM.
	CA, Cert, Key string
}

// route is an address to dial. One that a user chose has a guard.
type route struct {
	address string
	guard   dialguard.Func
}

func (t Target) service() route { return route{address: t.Service} }

// Result is the outcome of a probe.
type Result struct {
	// Service and Advertised are the cause of a failure at that address, or empty.
	Service, Advertised string
	// Addresses are what the host that pods dial last resolved to, separated by spaces.
	Addresses string
}

var failedCheck = regexp.MustCompile(`(?m)^\[-\]([\w/.-]{1,80}) failed`)

// ready also proves the credential: the API server answers a bad certificate with 401 on any path.
func ready(ctx context.Context, target Target, to route) string {
	// A pod that is draining still serves, and may take a probe before the Service has dropped it.
	status, body, err := send(ctx, target, to, "/readyz?exclude=shutdown", "")
	switch {
	case err != nil:
		return explain(err)
	case status == http.StatusOK:
		return ""
	}
	var checks []string
	for _, match := range failedCheck.FindAllSubmatch(body, 3) {
		checks = append(checks, string(match[1]))
	}
	if len(checks) > 0 {
		return "it fails its own checks " + strings.Join(checks, ", ")
	}
	return fmt.Sprintf("it answers %d %s", status, http.StatusText(status))
}

// send gets path, or applies a JSON merge patch to it if there is one. It uses a new connection
// each time, so that it tests the whole path as a new client finds it.
func send(ctx context.Context, target Target, to route, path, patch string) (status int, body []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	transport, err := newTransport(target.CA, target.Cert, target.Key)
	if err != nil {
		return 0, nil, err
	}
	transport.TLSClientConfig.ServerName, transport.TLSClientConfig.NextProtos = "", []string{"http/1.1", gatewayname.ProbeProtocol}
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) { return guardedDial(ctx, network, to) }
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+target.Advertised+path, strings.NewReader(patch))
	if err != nil {
		return 0, nil, err
	}
	if patch != "" {
		request.Method = http.MethodPatch
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	request.Header.Set("User-Agent", owned.Manager)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxProbeBytes))
	return response.StatusCode, body, err
}

// newTransport makes a connection for each request. Whatever answers must prove that it is the tenant's API server.
func newTransport(ca, cert, key string) (*http.Transport, error) {
	certificate, err := tls.X509KeyPair([]byte(cert), []byte(key))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	return &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return guardedDial(ctx, network, route{address: address})
		},
		TLSClientConfig:        &tls.Config{ServerName: "kubernetes", RootCAs: roots, Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    requestTimeout,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxProbeBytes,
	}, err
}

// resolve returns the addresses of the host that pods dial, sorted and separated by spaces.
func resolve(ctx context.Context, target Target) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	host, _, err := net.SplitHostPort(target.Advertised)
	if err != nil {
		return "", err
	}
	addresses, err := net.DefaultResolver.LookupHost(ctx, cmp.Or(target.PodsHost, host))
	slices.Sort(addresses)
	return strings.Join(addresses[:min(len(addresses), maxAddresses)], " "), err
}

// guardedDial tries again on a new socket: a first packet that was sent before the
// Service was programmed leaves its connection unrouted for good.
func guardedDial(ctx context.Context, network string, to route) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout, Control: to.guard}).DialContext(ctx, network, to.address)
	if timedOut(err) {
		return (&net.Dialer{Timeout: requestTimeout - dialTimeout, Control: to.guard}).DialContext(ctx, network, to.address)
	}
	return conn, err
}

// explain leaves out what differs from one try to the next, so that a lasting fault gives one message.
func explain(err error) string {
	if timedOut(err) {
		return fmt.Sprintf("it gives no answer in %s", requestTimeout)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the name " + lookup.Name + " does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "it presents a certificate that is not this tenant's for this host"
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err.Error()
	}
	return "the connection fails before an answer"
}

func timedOut(err error) bool {
	timeout, ok := errors.AsType[net.Error](err)
	return ok && timeout.Timeout()
}
