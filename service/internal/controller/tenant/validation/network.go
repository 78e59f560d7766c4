package validation

import (
	"net/netip"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	// minHostBits leaves room for the DNS address, which is the tenth of its range.
	minHostBits = 4
	// maxServiceBits is the most that every supported API server takes.
	maxServiceBits = 20
	recreate       = "; the network cannot be changed, so delete the tenant and apply it again"
)

func acceptNetwork(network *v1alpha1.Network, found *problems) {
	pods := acceptRanges(specPath.Child("network", "podCIDRs"), network.PodCIDRs, 128, found)
	services := acceptRanges(specPath.Child("network", "serviceCIDRs"), network.ServiceCIDRs, maxServiceBits, found)
	if pods != nil && services != nil {
		if !slices.EqualFunc(pods, services, sameFamily) {
			found.add(specPath.Child("network"), "podCIDRs and serviceCIDRs must list the same IP families in the same order"+recreate)
		}
		for _, pod := range pods {
			if i := slices.IndexFunc(services, pod.Overlaps); i >= 0 {
				found.add(specPath.Child("network"), "the pod range %s overlaps the service range %s"+recreate, pod, services[i])
			}
		}
	}
	network.DNSDomain = strings.TrimSuffix(lower(network.DNSDomain), ".")
	if len(validation.IsDNS1123Subdomain(network.DNSDomain)) > 0 {
		found.add(specPath.Child("network", "dnsDomain"), "%q is not a DNS name such as cluster.local"+recreate, network.DNSDomain)
	}
}

// acceptRanges rewrites ranges in place, and returns nil if one is faulty.
func acceptRanges(at *field.Path, ranges []string, maxHostBits int, found *problems) []netip.Prefix {
	before := len(*found)
	var prefixes []netip.Prefix
	for i, text := range ranges {
		prefix, err := netip.ParsePrefix(strings.TrimSpace(text))
		switch width := prefix.Addr().BitLen(); {
		case err != nil || prefix.Addr().Is4In6():
			found.add(at.Index(i), "%q is not a CIDR such as 10.96.0.0/12"+recreate, text)
		case width-prefix.Bits() < minHostBits:
			found.add(at.Index(i), "%s is too small; it must be /%d or larger"+recreate, prefix, width-minHostBits)
		case width-prefix.Bits() > maxHostBits:
			found.add(at.Index(i), "%s is too large; it must be /%d or smaller"+recreate, prefix, width-maxHostBits)
		default:
			prefixes = append(prefixes, prefix.Masked())
			ranges[i] = prefix.Masked().String()
		}
	}
	if len(ranges) == 0 || len(prefixes) > 2 || len(prefixes) == 2 && sameFamily(prefixes[0], prefixes[1]) {
		found.add(at, "must hold one range, or one IPv4 and one IPv6 range"+recreate)
	}
	if len(*found) > before {
		return nil
	}
	return prefixes
}

func sameFamily(a, b netip.Prefix) bool { return a.Addr().Is4() == b.Addr().Is4() }
