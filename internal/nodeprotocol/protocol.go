// Package nodeprotocol is what the operator, "berth load" and a node that is a pod or a microVM agree on.
// Nodes outlive releases of the operator, so each message has a version in its key, and only gains fields.
//
// The operator writes to a node's Secret, which the pod mounts. The node answers only by its pod's readiness and by its Node.
package nodeprotocol

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
)

// ConfigKey is the key of a [Config] in a node's Secret. While the node may need a token, that also has a host's JoinKey, whose Server is not used.
const ConfigKey = "config.v1.json"

// What a node's pod mounts, and the ports on which it listens.
const (
	SecretDir = "/etc/berth"
	DiskDir   = "/disk"

	// OverlayPort takes VXLAN from the tenant's other nodes. Some CNIs drop what pods send to the usual ports.
	OverlayPort = 7472
	// HealthPort serves /healthz and /readyz.
	HealthPort = 7473
)

// Names inside the tenant.
const (
	// PauseImage is on every node. It holds busybox too.
	PauseImage = "localhost/berth-pause:1"
	// Provisioner is that of the StorageClass whose volumes are on the nodes' disks.
	Provisioner = "berth.dev/local"
	// PodAddressAnnotation is on a Node. It holds the address of the node's pod in the management cluster.
	PodAddressAnnotation = "berth.dev/pod-address.v1"
)

// Addresses that exist only as a [Redirect] on each node. No network routes their range.
var (
	API    = netip.MustParseAddrPort("240.0.0.2:443")
	Tunnel = netip.MustParseAddr("240.0.0.3")
	DNS    = netip.MustParseAddr("240.0.0.4")
)

// Config is all that a node is told. It takes up a change of the first group only when it starts.
type Config struct {
	Name    string            `json:"name"`
	ClaimID string            `json:"claimID"`
	Labels  map[string]string `json:"labels,omitempty"`
	Taints  []corev1.Taint    `json:"taints,omitempty"`
	// Address is the node's own, with the length of the network that its tenant's nodes share. That network's first address is the router's.
	Address netip.Prefix `json:"address"`
	// NetworkID tells that network's packets from another tenant's.
	NetworkID uint32 `json:"networkID"`

	// PodRange is the tenant's. CNI is false if the tenant brings its own.
	PodRange netip.Prefix `json:"podRange"`
	CNI      bool         `json:"cni,omitempty"`
	// Aliases are entries of the node's /etc/hosts.
	Aliases   map[string]netip.Addr `json:"aliases,omitempty"`
	Redirects []Redirect            `json:"redirects,omitempty"`
	Forwards  []Forward             `json:"forwards,omitempty"`
	// Blocked are the ranges that the node cannot reach, but for those Allowed.
	Blocked []netip.Prefix `json:"blocked,omitempty"`
	Allowed []netip.Prefix `json:"allowed,omitempty"`
	// Mirrors maps registries to URLs.
	Mirrors map[string]string `json:"mirrors,omitempty"`
	// Trust is the claim's.
	Trust string `json:"trust,omitempty"`
}

// Redirect leads the node's TCP connections to a Service of the management cluster.
type Redirect struct {
	// Host is an IP address, or a name that the node resolves.
	Host string         `json:"host"`
	Port uint16         `json:"port"`
	To   netip.AddrPort `json:"to"`
}

// Forward leads what arrives at a port of the node's pod to a Service of the tenant.
type Forward struct {
	UDP  bool           `json:"udp,omitempty"`
	Port uint16         `json:"port"`
	To   netip.AddrPort `json:"to"`
}

// Protocol is "tcp" or "udp".
func (f Forward) Protocol() string {
	if f.UDP {
		return "udp"
	}
	return "tcp"
}
