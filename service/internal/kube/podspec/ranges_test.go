package podspec

import (
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"berth.dev/berth/service/internal/testenv"
)

func TestOpenRangesAreAllThatIsNotBlocked(t *testing.T) {
	address := rapid.Custom(func(t *rapid.T) netip.Addr {
		size := rapid.SampledFrom([]int{4, 16}).Draw(t, "size")
		drawn, _ := netip.AddrFromSlice(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 10, 128, 254}), size, size).Draw(t, "bytes"))
		return drawn
	})
	prefix := rapid.Custom(func(t *rapid.T) netip.Prefix {
		start := address.Draw(t, "start")
		return netip.PrefixFrom(start, rapid.IntRange(1, start.BitLen()).Draw(t, "bits")).Masked()
	})
	rapid.Check(t, func(t *rapid.T) {
		blocked, ipv4Only, probe := rapid.SliceOfN(prefix, 0, 5).Draw(t, "blocked"), rapid.Bool().Draw(t, "IPv4 only"), address.Draw(t, "probe")
		open := false
		for _, rule := range Outside(blocked, ipv4Only) {
			open = len(rule.To) == 0
			for _, peer := range rule.To {
				if len(peer.IPBlock.Except) > 0 {
					t.Fatalf("%v has an exception", peer.IPBlock)
				}
				open = open || netip.MustParsePrefix(peer.IPBlock.CIDR).Contains(probe)
			}
		}
		closed := ipv4Only && probe.Is6() || slices.ContainsFunc(blocked, func(p netip.Prefix) bool { return p.Contains(probe) })
		if open == closed {
			t.Fatalf("%s is open: %t", probe, open)
		}
	})
}

func TestBlockingEverythingOpensNothing(t *testing.T) {
	testenv.Equal(t, "rules", nil, Outside([]netip.Prefix{netip.MustParsePrefix("0.0.0.0/1"), netip.MustParsePrefix("128.0.0.0/1")}, true))
}
