package network

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/node/internal/program"
)

// Peer is another node of the tenant.
type Peer struct {
	// Address is the Node's, and PodAddress that of its pod in the management cluster.
	Address, PodAddress netip.Addr
	// Pods is the range to route to it. It is not valid while there is none.
	Pods netip.Prefix
}

// Peers returns the Nodes that a node can reach, in order of address. The tenant's admin can write anything to a Node, so what does not fit is left out.
func Peers(config nodeprotocol.Config, nodes []*corev1.Node) (peers []Peer) {
	for _, node := range nodes {
		var peer Peer
		for _, address := range node.Status.Addresses {
			if address.Type == corev1.NodeInternalIP {
				peer.Address, _ = netip.ParseAddr(address.Address)
			}
		}
		peer.PodAddress, _ = netip.ParseAddr(node.Annotations[nodeprotocol.PodAddressAnnotation])
		if pods, err := netip.ParsePrefix(node.Spec.PodCIDR); err == nil && config.CNI && config.PodRange.Contains(pods.Addr()) {
			peer.Pods = pods.Masked()
		}
		if config.Address.Contains(peer.Address) && peer.Address != config.Address.Addr() && peer.PodAddress.Is4() {
			peers = append(peers, peer)
		}
	}
	slices.SortStableFunc(peers, func(a, b Peer) int { return a.Address.Compare(b.Address) })
	return slices.CompactFunc(peers, func(a, b Peer) bool { return a.Address == b.Address })
}

// SetPeers changes only the entries that differ, so other traffic loses no packet.
func (n *Network) SetPeers(ctx context.Context, peers []Peer) error {
	for _, part := range []struct {
		entries func([]Peer) sets.Set[string]
		object  string
		args    []string
	}{
		{forwarding, "fdb", inPod("bridge", "-force", "-batch", "-")},
		{routes, "route", []string{"ip", "-force", "-batch", "-"}},
	} {
		remove, add := changes(part.object, part.entries(n.peers), part.entries(peers))
		// An entry that is gone already is no fault.
		if remove != "" {
			_, _ = program.Run(ctx, remove, part.args...)
		}
		if add != "" {
			if _, err := program.Run(ctx, add, part.args...); err != nil {
				return err
			}
		}
	}
	n.peers = peers
	return nil
}

const everyone = "00:00:00:00:00:00"

// forwarding says where each peer's frames go. Those of the address of zeros, such as broadcasts, go to all.
func forwarding(peers []Peer) sets.Set[string] {
	entries := sets.New[string]()
	for _, peer := range peers {
		for _, to := range []string{mac(peer.Address), everyone} {
			entries.Insert(fmt.Sprintf("%s dev overlay0 dst %s self", to, peer.PodAddress))
		}
	}
	return entries
}

func routes(peers []Peer) sets.Set[string] {
	entries := sets.New[string]()
	for _, peer := range peers {
		if peer.Pods.IsValid() {
			entries.Insert(fmt.Sprintf("%s via %s", peer.Pods, peer.Address))
		}
	}
	return entries
}

// changes returns commands that are safe to run again.
func changes(object string, before, after sets.Set[string]) (remove, add string) {
	for _, entry := range sets.List(before.Difference(after)) {
		remove += object + " del " + entry + "\n"
	}
	for _, entry := range sets.List(after.Difference(before)) {
		if strings.HasPrefix(entry, everyone) {
			add += object + " append " + entry + "\n"
		} else {
			add += object + " replace " + entry + "\n"
		}
	}
	return remove, add
}
