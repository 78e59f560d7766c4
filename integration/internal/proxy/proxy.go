// Package proxy is an HTTP CONNECT proxy that reaches only a given set of addresses.
package proxy

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

const dialTimeout = 10 * time.Second

// Handler tunnels CONNECT requests to the addresses in its ranges, and refuses
// all else.
type Handler struct {
	Allowed []netip.Prefix
}

// ServeHTTP serves one tunnel until its destination closes it.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		http.Error(w, "this proxy serves only CONNECT; use an https URL", http.StatusMethodNotAllowed)
		return
	}
	upstream, status, err := h.dial(r.Context(), r.Host)
	if err != nil {
		http.Error(w, err.Error(), status)
		return
	}
	defer func() { _ = upstream.Close() }()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer func() { _ = client.Close() }()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(upstream, buffered)
		if half, ok := upstream.(*net.TCPConn); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, upstream)
}

// dial connects to the very address that it checked, so a name cannot change in between.
func (h Handler) dial(ctx context.Context, target string) (conn net.Conn, status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, http.StatusBadRequest, err
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, http.StatusBadGateway, err
	}
	for _, address := range addresses {
		address = address.Unmap()
		if slices.ContainsFunc(h.Allowed, func(p netip.Prefix) bool { return p.Contains(address) }) {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(address.String(), port))
			return conn, http.StatusBadGateway, err
		}
	}
	return nil, http.StatusForbidden, fmt.Errorf("%s is outside %v; reach it without this proxy", host, h.Allowed)
}
