// Package gatewayname has the TLS server names by which the gateway routes. The operator hands them out.
//
// The gateway sees nothing of a connection but its hello. So each kind of caller has a name of its own, and only a client's counts as a use.
package gatewayname

import (
	"net/netip"
	"strings"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Caller is the label that a kind of caller puts before the tenant's host.
type Caller string

// The callers.
const (
	// Client is whoever holds a kubeconfig.
	Client Caller = ""
	// Nodes are kubelets and kube-proxy.
	Nodes Caller = "nodes"
	// Pods is the proxy on each node. It wraps each pod's connection in one of its own, which the gateway ends.
	Pods Caller = "pods"
	// Tunnel is the tunnel's agents.
	Tunnel Caller = "tunnel"
)

// ProbeProtocol among a hello's application protocols marks a probe of the operator's. API servers pass over it.
const ProbeProtocol = "berth-probe"

// Host is a tenant's name for clients.
func Host(name, namespace, domain string) string { return name + "." + namespace + "." + domain }

// At is the caller's name for the tenant of a [Host].
func (c Caller) At(host string) string { return strings.TrimPrefix(string(c)+"."+host, ".") }

// NodeHost is the host that nodes are given for an address of any type.
func NodeHost(address v1alpha1.EndpointStatus) string {
	if address.Type == v1alpha1.EndpointGateway {
		return Nodes.At(address.Host)
	}
	return address.Host
}

// Parse returns the tenant, as NAMESPACE/NAME, that a server name is for, or "".
func Parse(serverName, domain string) (tenant string, caller Caller) {
	own, ok := strings.CutSuffix(strings.ToLower(serverName), "."+domain)
	labels := strings.Split(own, ".")
	if first := Caller(labels[0]); len(labels) == 3 && (first == Nodes || first == Pods || first == Tunnel) {
		caller, labels = first, labels[1:]
	}
	if !ok || len(labels) != 2 {
		return "", Client
	}
	return labels[1] + "/" + labels[0], caller
}

// Gateway is what the operator knows of the gateway. Its flags explain the fields. Without a domain there is none.
type Gateway struct {
	Domain       string
	Port         int32
	HidesSources bool
	NodeImage    string
}

// NodeProxy is where the proxy for [Pods] listens on each node of an IPv4 tenant.
var NodeProxy = netip.MustParseAddrPort("240.0.0.1:7443")
