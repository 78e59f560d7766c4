package nodeconfig

import (
	"hash/crc32"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// shared returns what all nodes of the pool are told.
func (r *Resource) shared(cc *controllercontext.Context, api, tunnel netip.AddrPort) nodeprotocol.Config {
	spec := cc.TenantSpec()
	pods, _ := netip.ParsePrefix(spec.Network.PodCIDRs[0]) // acceptspec has seen that there is one, and the CRD that it is a range.
	config := nodeprotocol.Config{
		// VXLAN has 24 bits for it.
		NetworkID: crc32.ChecksumIEEE([]byte(cc.Tenant.Status.ID))>>8 | 1,
		PodRange:  pods,
		CNI:       spec.Addons.CNI.On(),
		Forwards:  cc.Forwards,
		Blocked:   r.config.BlockedRanges,
		Allowed:   slices.Concat(r.config.AllowedRanges, cc.Policies.WorkerRanges()),
		Mirrors:   labels.Merge(r.config.Mirrors, cc.Mirrors),
	}
	config.Aliases, config.Redirects = redirects(cc.Tenant, r.config.Gateway, api, tunnel)
	return config
}

// redirects lead every address that the tenant gives to nodes and pods straight to its own Services.
// So its nodes need no way to the management nodes, to a load balancer or to the gateway, which other tenants share.
func redirects(tenant *v1alpha1.TenantCluster, gateway gatewayname.Gateway, api, tunnel netip.AddrPort) (
	aliases map[string]netip.Addr, all []nodeprotocol.Redirect,
) {
	add := func(host string, port int32, to netip.AddrPort) {
		if host != "" && port != 0 && to.IsValid() {
			all = append(all, nodeprotocol.Redirect{Host: host, Port: uint16(port), To: to})
		}
	}
	add(nodeprotocol.API.Addr().String(), int32(nodeprotocol.API.Port()), api)
	// The gateway's names all have one address. They are there for every tenant, since a pod copies the node's /etc/hosts only when it starts.
	if gateway.Domain != "" {
		host := gatewayname.Host(tenant.Name, tenant.Namespace, gateway.Domain)
		aliases = map[string]netip.Addr{gatewayname.Nodes.At(host): nodeprotocol.API.Addr(), gatewayname.Tunnel.At(host): nodeprotocol.Tunnel}
		add(nodeprotocol.API.Addr().String(), gateway.Port, api)
		add(nodeprotocol.Tunnel.String(), gateway.Port, tunnel)
		add(gatewayname.NodeProxy.Addr().String(), int32(gatewayname.NodeProxy.Port()), api)
	}
	address, tunnelAddress := tenant.Status.Endpoint, tenant.Status.Tunnel
	if address.Type != v1alpha1.EndpointGateway {
		add(address.Host, address.Port, api)
	} else {
		add(address.Kept.Host, address.Kept.Port, api)
	}
	if tunnelAddress.Type != v1alpha1.EndpointGateway {
		add(tunnelAddress.Host, tunnelAddress.Port, tunnel)
	}
	return aliases, all
}

func configOf(cc *controllercontext.Context, config nodeprotocol.Config, node v1alpha1.PoolNode) (nodeprotocol.Config, error) {
	claim, network := node.Claim, poolkey.NodeNetwork(cc.TenantSpec().Network)
	address, _ := netip.ParseAddr(node.Address)
	if !network.Contains(address) {
		return config, chain.Invalid(v1alpha1.ReasonValidationFailed, "status.nodes gives %s an address outside %s; remove that entry", claim.NodeName, network)
	}
	config.Name, config.ClaimID, config.Labels, config.Taints, config.Trust = claim.NodeName, claim.ID, claim.NodeLabels, claim.NodeTaints, claim.Trust
	config.Address = netip.PrefixFrom(address, network.Bits())
	return config, nil
}
