package network

import (
	"fmt"
	"net/netip"
)

// CNIConfig gives pods the addresses of a range. They are routed, since Services across a bridge would need br_netfilter.
func (n *Network) CNIConfig(pods netip.Prefix) []byte {
	return fmt.Appendf(nil, `{"cniVersion": "0.4.0", "name": "berth", "plugins": [
  {"type": "ptp", "mtu": %d, "ipam": {"type": "host-local", "dataDir": "/run/cni-ipam", "ranges": [[{"subnet": "%s"}]], "routes": [{"dst": "0.0.0.0/0"}]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
`, n.MTU(), pods)
}
