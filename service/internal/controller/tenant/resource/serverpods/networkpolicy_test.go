package serverpods

import (
	"net/netip"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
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
		for _, rule := range outside(blocked, ipv4Only) {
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
	testenv.Equal(t, "rules", nil, outside([]netip.Prefix{netip.MustParsePrefix("0.0.0.0/1"), netip.MustParsePrefix("128.0.0.0/1")}, true))
}

func TestPodsNameNoUserWhereTheClusterAssignsOne(t *testing.T) {
	w := tt.NewWorld(t)
	w.Tenant.Spec = tt.ExtendedSpec()
	w.Addressed()
	w.Tenant.Status.Components.AssignedUserIDs = true
	want := &corev1.PodSecurityContext{RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}}
	testenv.Equal(t, "the pod's confinement", want, rendering.deployment(w.Context()).Spec.Template.Spec.SecurityContext)
}
