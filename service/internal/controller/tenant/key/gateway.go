package key

import (
	"net/netip"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
)

// Kept returns the address that a tenant keeps for its nodes and kubeconfigs, when it moves to or from the gateway.
// known says whether anyone can have been given the current one.
func Kept(spec v1alpha1.Endpoint, current v1alpha1.EndpointStatus, known bool) v1alpha1.KeptAddress {
	crosses := func(from v1alpha1.EndpointType) bool {
		return (from == v1alpha1.EndpointGateway) != (spec.Type == v1alpha1.EndpointGateway)
	}
	switch kept := current.Kept; {
	case known && current.Host != "" && crosses(current.Type):
		return v1alpha1.KeptAddress{Host: current.Host, Port: current.Port, Type: current.Type}
	case crosses(kept.Type) && !slices.Contains(spec.RetiredHosts, kept.Host):
		return kept
	default:
		return v1alpha1.KeptAddress{}
	}
}

// Exposed returns the endpoint that the tenant's own Services are to provide.
// Behind the gateway they are as they were while an address is kept, and else internal.
func Exposed(spec v1alpha1.Endpoint, kept v1alpha1.KeptAddress) v1alpha1.Endpoint {
	if spec.Type != v1alpha1.EndpointGateway {
		return spec
	}
	if spec.Type, spec.Port = kept.Type, kept.Port; kept.Host == "" {
		spec.Type = v1alpha1.EndpointClusterIP
	}
	if spec.Type != v1alpha1.EndpointLoadBalancer {
		spec.SourceRanges, spec.LoadBalancerClass = nil, ""
	}
	return spec
}

// GatewayHosts are those of [Hosts] that lead to the gateway.
func GatewayHosts(t *v1alpha1.TenantCluster, spec *v1alpha1.TenantClusterSpec, wantedHost string) []string {
	address := t.Status.Endpoint
	return slices.DeleteFunc(Hosts(t, wantedHost), func(host string) bool {
		is := func(other string, of v1alpha1.EndpointType) bool {
			return host == other && of == v1alpha1.EndpointGateway
		}
		return !is(wantedHost, spec.Endpoint.Type) && !is(address.Host, address.Type) && !is(address.Kept.Host, address.Kept.Type)
	})
}

// NodeAddress is the host and port that nodes are given.
func NodeAddress(t *v1alpha1.TenantCluster) string {
	return Address(gatewayname.NodeHost(t.Status.Endpoint), t.Status.Endpoint.Port)
}

// NodeURL is the URL of the API server for nodes.
func NodeURL(t *v1alpha1.TenantCluster) string { return "https://" + NodeAddress(t) }

// PodsUseKept reports whether default/kubernetes still leads to the address from before the gateway.
// So a user can see that the proxy runs on every node before any pod depends on it.
func PodsUseKept(address v1alpha1.EndpointStatus) bool {
	return address.Type == v1alpha1.EndpointGateway && address.Kept.Host != "" && address.Kept.Type != v1alpha1.EndpointClusterIP
}

// NodeProxy is where the proxy listens on each node. Its address is from a range that no network routes, in the family of default/kubernetes.
func NodeProxy(network v1alpha1.Network) netip.AddrPort {
	if netip.MustParsePrefix(network.ServiceCIDRs[0]).Addr().Is4() {
		return gatewayname.NodeProxy
	}
	return netip.MustParseAddrPort("[100::1]:7443")
}
