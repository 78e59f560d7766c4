// Package network connects a node, which has a network namespace of its own, through the namespace of its pod.
//
// The node's eth0 is on a bridge in the pod's namespace. VXLAN joins that bridge to those of the tenant's other
// nodes, so to a CNI they are machines on one switch. The bridge is also each node's router to everything else.
package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/node/internal/program"
)

const (
	podNamespace = "/run/pod-network"
	// overhead is what VXLAN adds to a packet.
	overhead = 50
)

// Pod is the network of a node's pod.
type Pod struct {
	Address, DNS netip.Addr
	MTU          int
}

// PodFromEnvironment reads what the script boot-node has found before it left the pod's namespace.
func PodFromEnvironment() (Pod, error) { return parsePod(os.Getenv("POD_DNS"), os.Getenv("POD_MTU")) }

var nameserver = regexp.MustCompile(`(?m)^nameserver\s+([0-9.]+)\s*$`)

// OwnPod is for a program that runs in the pod's namespace.
func OwnPod() (Pod, error) {
	resolver, resolverErr := os.ReadFile("/etc/resolv.conf")
	mtu, mtuErr := os.ReadFile("/sys/class/net/eth0/mtu")
	if err := errors.Join(resolverErr, mtuErr); err != nil {
		return Pod{}, err
	}
	var dns string
	if found := nameserver.FindSubmatch(resolver); found != nil {
		dns = string(found[1])
	}
	return parsePod(dns, strings.TrimSpace(string(mtu)))
}

func parsePod(dns, mtu string) (pod Pod, err error) {
	pod.Address, _ = netip.ParseAddr(os.Getenv("POD_IP"))
	if pod.DNS, _ = netip.ParseAddr(dns); !pod.Address.Is4() || !pod.DNS.Is4() {
		return pod, errors.New("the pod's first address or its DNS server is not IPv4, which nodes that are pods or microVMs need of the management cluster")
	}
	pod.MTU, err = strconv.Atoi(mtu)
	return pod, err
}

// Network is a node's. Its rules and its peers are each for one goroutine.
type Network struct {
	pod Pod
	// rules are the last that were applied.
	rules string
	peers []Peer
}

// Start makes the rules, and then the links.
func Start(ctx context.Context, pod Pod, config nodeprotocol.Config) (*Network, error) {
	// The pod's namespace outlives a restart of its container. Usually there is nothing to delete.
	_, _ = program.Run(ctx, "link del bridge0\nlink del overlay0\nlink del node0\nrule del iif eth0\n", inPod("ip", "-force", "-batch", "-")...)
	n := &Network{pod: pod}
	if err := n.ApplyRules(ctx, config, nil); err != nil {
		return nil, err
	}
	outside, inside := links(pod, config, os.Getpid())
	if _, err := program.Run(ctx, outside, inPod("ip", "-batch", "-")...); err != nil {
		return nil, fmt.Errorf("cannot make the node's network, which needs the kernel's bridge, veth and vxlan: %w", err)
	}
	// Linux leaves a packet's checksum to the hardware that it will pass. There is none on the way to a microVM's socket.
	if _, err := program.Run(ctx, "", inPod("ethtool", "--offload", "overlay0", "tx", "off")...); err != nil {
		return nil, err
	}
	_, err := program.Run(ctx, inside, "ip", "-batch", "-")
	return n, err
}

func inPod(args ...string) []string {
	return append([]string{"nsenter", "--net=" + podNamespace}, args...)
}

// MTU is that of the node's eth0.
func (n *Network) MTU() int { return n.pod.MTU - overhead }

// links returns the commands for the pod's namespace, and those for the node's.
// All routers have the same address, so they and their nodes know each other without asking the network.
func links(pod Pod, config nodeprotocol.Config, pid int) (outside, inside string) {
	node, router := config.Address.Addr(), config.Address.Masked().Addr().Next()
	fill := strings.NewReplacer(
		"NODE_MAC", mac(node), "ROUTER_MAC", mac(router), "NODE", node.String(), "ROUTER", router.String(), "PREFIX", config.Address.String(),
		"MTU", strconv.Itoa(pod.MTU-overhead), "VNI", fmt.Sprint(config.NetworkID), "PORT", strconv.Itoa(nodeprotocol.OverlayPort), "PID", strconv.Itoa(pid),
	).Replace
	// Whatever the pod passes on is for the node, whichever of the tenant's addresses it has.
	return fill(`link add bridge0 address ROUTER_MAC mtu MTU type bridge mcast_snooping 0
link add overlay0 mtu MTU master bridge0 type vxlan id VNI dstport PORT srcport 61000 61016 nolearning
link add node0 mtu MTU master bridge0 type veth peer name eth0 address NODE_MAC mtu MTU netns PID
link set bridge0 addrgenmode none
link set bridge0 up
link set overlay0 up
link set node0 up
address add ROUTER/32 dev bridge0
route add NODE/32 dev bridge0
neighbour add NODE lladdr NODE_MAC dev bridge0 nud permanent
route add default via NODE dev bridge0 table 100
rule add iif eth0 table 100
`), fill(`link set lo up
address add PREFIX dev eth0
link set eth0 up
neighbour add ROUTER lladdr ROUTER_MAC dev eth0 nud permanent
route add default via ROUTER
`)
}

// mac is the locally administered address of the interface that has an IPv4 address.
func mac(address netip.Addr) string {
	return net.HardwareAddr(append([]byte{0x02, 0x42}, address.AsSlice()...)).String()
}
