package sandbox

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"berth.dev/berth/integration/internal/process"
	"berth.dev/berth/integration/internal/program"
)

// Every sandbox has the same addresses, in namespaces of its own.
const (
	hostRange         = "10.77.0.0/24"
	loadBalancerRange = "10.78.0.0/24"
	serviceRange      = "10.96.0.0/12"
	allPodsRange      = "10.244.0.0/16"
	gatewayIP         = "10.77.0.1"
	clusterDNSIP      = "10.96.0.10"

	// In IPv6, a host's number follows these prefixes.
	hostPrefix6   = "fd77::"
	podPrefix6    = "fd44:0:0:"
	serviceRange6 = "fd96::/108"

	// A host's number is the last byte of its address, and the third of its pods'.
	managementNumber = 2
	lastNumber       = 254
)

func hostIP(number int) string    { return fmt.Sprintf("10.77.0.%d", number) }
func podRange(number int) string  { return fmt.Sprintf("10.244.%d.0/24", number) }
func hostIP6(number int) string   { return fmt.Sprint(hostPrefix6, number) }
func podRange6(number int) string { return fmt.Sprintf("%s%d::/64", podPrefix6, number) }
func port(number int) string      { return fmt.Sprintf("host%d", number) }

// Ranges returns all addresses that a sandbox uses.
func Ranges() []netip.Prefix {
	var ranges []netip.Prefix
	for _, text := range []string{hostRange, loadBalancerRange, serviceRange, allPodsRange} {
		ranges = append(ranges, netip.MustParsePrefix(text))
	}
	return ranges
}

// IP6 is the host's IPv6 address in a sandbox with [DualStack].
func (h *Host) IP6() string { return hostIP6(h.number) }

// LoadBalancerIP returns the nth address, from 0 to 253, of a range that is routed
// to the management node. Written to a Service's status.loadBalancer, it gets
// traffic through kube-proxy: a simulated load balancer.
func (s *Sandbox) LoadBalancerIP(n int) string {
	if n < 0 || n >= lastNumber {
		panic(fmt.Sprintf("sandbox %s has no load balancer address %d; use 0 to %d", s.Name, n, lastNumber-1))
	}
	return fmt.Sprintf("10.78.0.%d", n+1)
}

func (s *Sandbox) startGateway(ctx context.Context) error {
	coreDNS, err := program.Tool(ctx, "coredns")
	if err != nil {
		return err
	}
	for name, content := range map[string]string{
		"gateway.sh":  s.render("gateway.sh"),
		"Corefile":    s.render("Corefile"),
		"root.zone":   s.render("root.zone"),
		"resolv.conf": s.render("resolv.conf"),
		namesFile:     "",
	} {
		if err := os.WriteFile(s.path(name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	daemon := process.Daemon{
		Args:     []string{"tini-static", "--", "/bin/sh", s.path("gateway.sh"), s.dir, coreDNS},
		Env:      []string{"PATH=" + systemPath},
		Log:      s.path(gatewayDaemon + ".log"),
		Isolated: true,
	}
	if err := daemon.Start(ctx, func(id process.ID) error { return store(s.path(gatewayDaemon+".json"), id) }); err != nil {
		return fmt.Errorf("start the gateway: %w", err)
	}
	err = awaitDaemon(ctx, s.daemon(gatewayDaemon), daemon.Log, func(context.Context) error {
		_, err := os.Stat(s.path("coredns.pid"))
		return err
	})
	if err != nil {
		return fmt.Errorf("start the gateway: %w", err)
	}
	return nil
}

// ip runs commands of ip(8) on the gateway, and stops at the first that fails.
func (s *Sandbox) ip(ctx context.Context, commands ...string) error {
	cmd := s.onGateway(ctx, "ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	_, err := output(cmd, "ip "+strings.Join(commands, "; "))
	return err
}

// plug gives a host's first process an eth0 on the bridge.
func (h *Host) plug(ctx context.Context, pid int) error {
	// With a fixed MAC address, neighbours' ARP entries stay right when the host restarts.
	commands := []string{
		fmt.Sprintf("link add %s type veth peer name eth0 address 02:00:0a:4d:00:%02x netns %d", port(h.number), h.number, pid),
		fmt.Sprintf("link set %s master br0 up", port(h.number)),
		fmt.Sprintf("route replace %s via %s", podRange(h.number), h.IP),
	}
	if h.sandbox.dualStack {
		commands = append(commands, fmt.Sprintf("route replace %s via %s", podRange6(h.number), h.IP6()))
	}
	return h.sandbox.ip(ctx, commands...)
}

// unplug removes a dead host's port. The kernel does so only some time later, and answers for the host until then.
func (h *Host) unplug(ctx context.Context) {
	// This fails when the port, or the whole gateway, is gone already.
	_ = h.sandbox.ip(ctx, "link delete "+port(h.number))
}

// CutOff silently drops all traffic to and from the host. Its processes go on,
// and Run still works.
func (h *Host) CutOff(ctx context.Context) error {
	return h.setPort(ctx, "nomaster")
}

// Reconnect undoes CutOff.
func (h *Host) Reconnect(ctx context.Context) error {
	return h.setPort(ctx, "master br0")
}

// HideFromManagement puts a worker as if behind NAT, until it is killed. New
// connections from the management node and its pods, to the worker or its pods,
// are silently dropped. Connections that the worker opens go on working.
func (h *Host) HideFromManagement(ctx context.Context) error {
	if h.number == managementNumber {
		return fmt.Errorf("host %s cannot be hidden from itself; hide a worker", h.Name)
	}
	// This chain sees traffic for the host and for its pods, before any rule of kube-proxy.
	const script = `iptables --wait --table mangle --check "$@" 2>/dev/null || iptables --wait --table mangle --append "$@"`
	for _, source := range []string{hostIP(managementNumber), podRange(managementNumber)} {
		_, err := h.Run(ctx, "sh", "-c", script, "sh", "PREROUTING", "--in-interface", "eth0", "--source", source,
			"--match", "conntrack", "--ctstate", "NEW", "--jump", "DROP")
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) setPort(ctx context.Context, setting string) error {
	if !h.Running() {
		return h.errNotRunning()
	}
	return h.sandbox.ip(ctx, "link set "+port(h.number)+" "+setting)
}
