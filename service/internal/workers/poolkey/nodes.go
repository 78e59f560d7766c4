package poolkey

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

// The values of [v1alpha1.NodeKindLabel].
const (
	KindPod     = "pod"
	KindMicroVM = "microvm"
)

// NodeKind returns [KindPod] or [KindMicroVM], or "" for a pool of hosts.
func NodeKind(pool *v1alpha1.NodePool) string {
	switch {
	case pool.Spec.Pods != nil:
		return KindPod
	case pool.Spec.MicroVMs != nil:
		return KindMicroVM
	default:
		return ""
	}
}

// RunsNodes reports whether a pool's nodes run in the management cluster, as pods or microVMs.
func RunsNodes(pool *v1alpha1.NodePool) bool { return NodeKind(pool) != "" }

// Objects marks what is made for such a pool, but for its disks.
func Objects(pool *v1alpha1.NodePool) owned.Owner {
	return owned.Owner{Label: v1alpha1.PoolIDLabel, ID: ID(pool), Reference: metav1.NewControllerRef(pool, v1alpha1.GroupVersion.WithKind(Kind))}
}

// Named names an object of the whole pool.
func Named(pool *v1alpha1.NodePool, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: pool.Namespace, Name: naming.Label(pool.Name, 30) + "-" + ID(pool) + suffix}
}

// NodeName is the name of a pool's nth Node. A later pool of the same name has the same, and so finds the volumes that are bound to them.
func NodeName(pool *v1alpha1.NodePool, n int) string {
	name := naming.Label(pool.Name, 50)
	if name != pool.Name {
		name += "-" + naming.Digest(6, pool.Name)
	}
	return fmt.Sprint(name, "-", n)
}

// nodeNetworks are private, so no node misses a public address for them.
var nodeNetworks = []string{"100.127.0.0/16", "172.29.0.0/16", "192.168.0.0/16", "10.254.0.0/16"}

// NodeNetwork is the range of the addresses of a tenant's pods and microVMs that are nodes. It is not valid if the tenant's own ranges leave no room.
func NodeNetwork(network v1alpha1.Network) netip.Prefix {
	for _, text := range nodeNetworks {
		candidate := netip.MustParsePrefix(text)
		if !slices.ContainsFunc(slices.Concat(network.PodCIDRs, network.ServiceCIDRs), func(own string) bool {
			prefix, _ := netip.ParsePrefix(strings.TrimSpace(own))
			return prefix.Overlaps(candidate)
		}) {
			return candidate
		}
	}
	return netip.Prefix{}
}
