// Package gateway gives all tenants one address. It reads the server name in each TLS hello, and joins the connection to that tenant's pods.
//
// It ends no tenant's TLS, and holds no tenant's key. It routes by what it last heard from the management cluster,
// and needs the operator only to wake a tenant.
package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/gatewayname"
)

var (
	errUnknownName = errors.New("no tenant has this server name")
	errSource      = errors.New("the source is outside the tenant's sourceRanges")
	errHibernated  = errors.New("the tenant is hibernated, which no connection ends; see berth wake")
	errStopped     = errors.New("the tenant is stopped, and this caller cannot wake it")
)

// gateway is one replica.
type gateway struct {
	domain string
	// proxies are the peers that begin each connection with a PROXY header.
	proxies []netip.Prefix
	// outer ends the TLS in which the nodes' proxies wrap connections.
	outer     *tls.Config
	directory *directory
	uses      *uses
	pending   pending
	limits    limits
	searches  singleflight.Group
	logging   rate.Sometimes
}

func newGateway(domain string, proxies []netip.Prefix, u *uses) (*gateway, error) {
	// Nobody verifies this certificate: what a node's proxy wraps is TLS from end to end.
	keys := pki.Bundle{}
	if err := keys.AddCA("outer", "berth-gateway", time.Now()); err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(keys.Pair("outer").Cert, keys.Pair("outer").Key)
	return &gateway{
		domain:    domain,
		proxies:   proxies,
		outer:     &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true},
		directory: u.directory,
		uses:      u,
		limits:    limits{tenants: map[string]*tenantLimit{}},
		logging:   rate.Sometimes{First: 10, Interval: time.Second},
	}, err
}

// handle serves one connection. ctx ends when the gateway gives up on those that are left.
func (g *gateway) handle(ctx context.Context, client stream, relay relay) {
	deadline := time.Now().Add(holdTimeout)
	hello, err := g.pending.greet(client, g.proxies)
	if err == nil {
		err = g.forward(ctx, hello, deadline, relay)
	}
	// A load balancer's check of the port, and the nodes of a sleeping tenant, are no news.
	if err != nil && !errors.Is(err, errSilent) && !errors.Is(err, errStopped) {
		g.logging.Do(func() {
			log.FromContext(ctx).Info("closed a connection", "cause", err.Error(), "source", hello.source, "serverName", hello.serverName)
		})
	}
}

func (g *gateway) forward(ctx context.Context, h hello, deadline time.Time, relay relay) error {
	tenant, caller := gatewayname.Parse(h.serverName, g.domain)
	route := g.directory.route(tenant)
	wakes := caller == gatewayname.Client && !slices.Contains(h.protocols, gatewayname.ProbeProtocol)
	switch {
	case route == nil:
		return errUnknownName
	case !route.admits(h.source):
		return errSource
	case route.hibernated && wakes:
		return errHibernated
	case route.hibernated, route.sleep.Stopped() && !wakes:
		return errStopped
	}
	release, err := g.limits.take(tenant, time.Now())
	if err != nil {
		return err
	}
	defer release()
	if wakes {
		defer g.uses.begin(tenant)()
	}

	held, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	client := h.stream
	if caller == gatewayname.Pods {
		outer := tls.Server(client, g.outer)
		if err := outer.HandshakeContext(held); err != nil {
			return err
		}
		client = outer
	}
	server, err := g.dial(held, route.target(caller))
	if err != nil {
		return err
	}
	relay(client, server)
	return nil
}

func contains(ranges []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(address) })
}

func addressOf(peer net.Addr) netip.Addr {
	return peer.(*net.TCPAddr).AddrPort().Addr().Unmap().WithZone("")
}
