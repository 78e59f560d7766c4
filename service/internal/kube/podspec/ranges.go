package podspec

import (
	"net/netip"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
)

// Outside opens all but the blocked ranges. It lists the open ranges themselves.
// With Amazon's VPC CNI, an exception in one rule would override what another allows.
func Outside(blocked []netip.Prefix, ipv4Only bool) []networkingv1.NetworkPolicyEgressRule {
	open := without(netip.PrefixFrom(netip.IPv4Unspecified(), 0), blocked)
	// Azure's NPM rejects a policy that has any IPv6 range.
	if !ipv4Only {
		open = append(open, without(netip.PrefixFrom(netip.IPv6Unspecified(), 0), blocked)...)
	}
	return ToRanges(open)
}

// ToRanges opens ranges.
func ToRanges(open []netip.Prefix) []networkingv1.NetworkPolicyEgressRule {
	// A rule without peers would allow everything.
	if len(open) == 0 {
		return nil
	}
	var rule networkingv1.NetworkPolicyEgressRule
	for _, prefix := range open {
		rule.To = append(rule.To, networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: prefix.String()}})
	}
	return []networkingv1.NetworkPolicyEgressRule{rule}
}

// without returns the fewest ranges that cover what is left of whole.
func without(whole netip.Prefix, blocked []netip.Prefix) []netip.Prefix {
	if !slices.ContainsFunc(blocked, whole.Overlaps) {
		return []netip.Prefix{whole}
	} else if slices.ContainsFunc(blocked, func(b netip.Prefix) bool { return b.Overlaps(whole) && b.Bits() <= whole.Bits() }) {
		return nil
	}
	upper := whole.Addr().AsSlice()
	upper[whole.Bits()/8] |= 0x80 >> (whole.Bits() % 8)
	middle, _ := netip.AddrFromSlice(upper)
	return append(without(netip.PrefixFrom(whole.Addr(), whole.Bits()+1), blocked), without(netip.PrefixFrom(middle, whole.Bits()+1), blocked)...)
}
