package network

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/testenv"
)

var config = nodeprotocol.Config{
	Address: netip.MustParsePrefix("100.127.0.2/16"), NetworkID: 7, PodRange: netip.MustParsePrefix("10.244.0.0/16"), CNI: true,
	Redirects: []nodeprotocol.Redirect{
		{Host: "192.0.2.1", Port: 30001, To: netip.MustParseAddrPort("10.96.0.5:6443")},
		{Host: "api.test", Port: 443, To: netip.MustParseAddrPort("10.96.0.5:6443")},
		{Host: "a }\nflush ruleset", Port: 1, To: netip.MustParseAddrPort("10.96.0.5:6443")},
	},
	Forwards: []nodeprotocol.Forward{{UDP: true, Port: 30053, To: netip.MustParseAddrPort("10.96.0.7:53")}},
	Blocked:  []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fc00::/7")},
	Allowed:  []netip.Prefix{netip.MustParsePrefix("10.1.0.0/24")},
}

func TestCommands(t *testing.T) {
	pod := Pod{Address: netip.MustParseAddr("10.244.1.1"), DNS: netip.MustParseAddr("10.96.0.10"), MTU: 1500}
	outside, inside := links(pod, config, 1)
	rules := routerRules(pod, config, map[string][]netip.Addr{"api.test": {netip.MustParseAddr("::ffff:198.51.100.1")}})
	testenv.Golden(t, "commands.yaml", []string{outside, inside, rules, nodeRules(config)})
}

func TestPeers(t *testing.T) {
	node := func(address, pod, pods string) *corev1.Node {
		return &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{nodeprotocol.PodAddressAnnotation: pod}}, Spec: corev1.NodeSpec{PodCIDR: pods},
			Status: corev1.NodeStatus{Addresses: []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}}},
		}
	}
	testenv.Equal(t, "peers", "[{100.127.0.3 10.244.1.3 10.244.1.0/24} {100.127.0.4 10.244.1.4 invalid Prefix}]", fmt.Sprint(Peers(config, []*corev1.Node{
		node("100.127.0.4", "10.244.1.4", "0.0.0.0/0"),
		node("100.127.0.3", "10.244.1.3", "10.244.1.0/24"),
		node("100.127.0.3", "10.244.1.9", "10.244.9.0/24"),
		node("100.127.0.2", "10.244.1.2", "10.244.0.0/24"),
		node("100.127.0.5", "10.244.1.5\nroute flush", "10.244.5.0/24"),
		node("192.0.2.1", "10.244.1.6", "10.244.6.0/24"),
	})))
}

func TestChangesLeadToTheNextEntries(t *testing.T) {
	entries := rapid.Custom(func(t *rapid.T) sets.Set[string] {
		return sets.New(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", everyone + " a", everyone + " b"})).Draw(t, "entries")...)
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := entries.Draw(t, "before"), entries.Draw(t, "after")
		remove, add := changes("fdb", before, after)
		now := before.Clone()
		for line := range strings.Lines(remove + add) {
			verb, entry, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "fdb")), " ")
			testenv.Equal(t, "an entry that stays is touched", false, before.Has(entry) && after.Has(entry))
			testenv.Equal(t, "a broadcast entry replaces the others", false, verb == "replace" && strings.HasPrefix(entry, everyone))
			if now.Insert(entry); verb == "del" {
				now.Delete(entry)
			}
		}
		testenv.Equal(t, "the entries", after, now)
	})
}
