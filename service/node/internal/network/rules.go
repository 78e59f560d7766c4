package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/node/internal/program"
)

// Resolve returns the addresses of the redirects' hosts. A name that fails keeps those that it had.
func Resolve(ctx context.Context, redirects []nodeprotocol.Redirect, last map[string][]netip.Addr) map[string][]netip.Addr {
	found := map[string][]netip.Addr{}
	for _, redirect := range redirects {
		if _, err := netip.ParseAddr(redirect.Host); err == nil || found[redirect.Host] != nil {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", redirect.Host)
		if cancel(); err != nil {
			log.FromContext(ctx).Info("cannot resolve an address of the tenant's", "cause", err.Error())
			addresses = last[redirect.Host]
		}
		slices.SortFunc(addresses, netip.Addr.Compare)
		found[redirect.Host] = addresses
	}
	return found
}

// ApplyRules replaces the node's NAT and filter rules, if they differ.
func (n *Network) ApplyRules(ctx context.Context, config nodeprotocol.Config, resolved map[string][]netip.Addr) error {
	outside, inside := routerRules(n.pod, config, resolved), nodeRules(config)
	if outside+inside == n.rules {
		return nil
	}
	if _, err := program.Run(ctx, outside, inPod("nft", "-f", "-")...); err != nil {
		return fmt.Errorf("cannot set the node's rules, which need the kernel's nftables: %w", err)
	}
	if _, err := program.Run(ctx, inside, "nft", "-f", "-"); err != nil {
		return err
	}
	n.rules = outside + inside
	return nil
}

// table replaces Berth's table in one step. Only numbers and parsed addresses go into its text.
func table(chains ...string) string {
	return "table ip berth\ndelete table ip berth\ntable ip berth {\n" + strings.Join(chains, "") + "}\n"
}

func chain(hook, kind, priority string, rules ...string) string {
	return fmt.Sprintf("chain %s {\ntype %s hook %[1]s priority %[3]s\n%s\n}\n", hook, kind, priority, strings.Join(rules, "\n"))
}

// nodeRules hide the pods' addresses from the router, for which they may be those of the management cluster's pods.
func nodeRules(config nodeprotocol.Config) string {
	return table(chain("postrouting", "nat", "srcnat + 1",
		fmt.Sprintf(`ip saddr %s ip daddr != %[1]s ip daddr != %s oifname "eth0" masquerade`, config.PodRange, config.Address.Masked())))
}

// routerRules repeat the pool's NetworkPolicy, for management clusters that enforce none.
func routerRules(pod Pod, config nodeprotocol.Config, resolved map[string][]netip.Addr) string {
	node := config.Address.Addr()
	translate := []string{
		fmt.Sprintf(`iifname "bridge0" ip daddr %s meta l4proto { tcp, udp } th dport 53 dnat to %s`, nodeprotocol.DNS, pod.DNS),
		fmt.Sprintf(`iifname "eth0" tcp dport %d dnat to %s`, nodeprotocol.HealthPort, node),
	}
	for _, redirect := range config.Redirects {
		addresses := resolved[redirect.Host]
		if address, err := netip.ParseAddr(redirect.Host); err == nil && address.Is4() {
			addresses = []netip.Addr{address}
		}
		for _, address := range addresses {
			translate = append(translate, fmt.Sprintf(`iifname "bridge0" ip daddr %s tcp dport %d dnat to %s`, address.Unmap(), redirect.Port, redirect.To))
		}
	}
	for _, forward := range config.Forwards {
		translate = append(translate, fmt.Sprintf(`iifname "eth0" %s dport %d dnat to %s`, forward.Protocol(), forward.Port, forward.To))
	}

	filter := []string{"ct state established,related accept", "ct status dnat accept", `iifname "eth0" drop`, `oifname "eth0" ct state invalid drop`}
	judge := func(ranges []netip.Prefix, verdict string) {
		for _, prefix := range ranges {
			if prefix.Addr().Is4() {
				filter = append(filter, fmt.Sprintf(`oifname "eth0" ip daddr %s %s`, prefix.Masked(), verdict))
			}
		}
	}
	judge(config.Allowed, "accept")
	// The two further ranges hold the redirects that are not there yet, and in a microVM its pod's own loopback interface.
	judge(append(slices.Clip(config.Blocked), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("192.0.2.0/24")), "reject")
	return table(
		chain("prerouting", "nat", "dstnat", translate...),
		chain("input", "filter", "filter", `iifname "bridge0" reject`),
		chain("forward", "filter", "filter", filter...),
		chain("postrouting", "nat", "srcnat", fmt.Sprintf(`ip saddr %s oifname "eth0" masquerade`, node), `ct status dnat oifname "bridge0" masquerade`),
	)
}
