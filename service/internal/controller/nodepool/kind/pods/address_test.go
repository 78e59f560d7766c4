package pods

import (
	"net/netip"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"
)

func TestEachNodeHasAnAddressOfItsOwn(t *testing.T) {
	network := netip.MustParsePrefix("100.127.0.0/16")
	rapid.Check(t, func(t *rapid.T) {
		taken := sets.New("100.127.0.0", "100.127.0.1", "100.127.255.255")
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "a-0", "a-1", "b-0"}), 1, 20).Draw(t, "names") {
			// The name "" starts at the network's own address.
			address := freeAddress(network, name, taken.Clone().Delete("100.127.0.0", "100.127.0.1", "100.127.255.255"))
			if !network.Contains(address) || taken.Has(address.String()) {
				t.Fatalf("%s gets %s", name, address)
			}
			taken.Insert(address.String())
		}
	})
}
