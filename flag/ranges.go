package flag

import (
	"fmt"
	"net/netip"
	"strings"
)

// privateRanges are where clusters usually keep their pods, Services, nodes and metadata service.
func privateRanges() []netip.Prefix {
	var prefixes []netip.Prefix
	for _, cidr := range []string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16", "fc00::/7", "fe80::/10"} {
		prefixes = append(prefixes, netip.MustParsePrefix(cidr))
	}
	return prefixes
}

// ranges is a flag that holds a comma-separated list of CIDRs.
type ranges []netip.Prefix

func (*ranges) Type() string { return "cidrs" }

func (r *ranges) String() string {
	var texts []string
	for _, prefix := range *r {
		texts = append(texts, prefix.String())
	}
	return strings.Join(texts, ",")
}

func (r *ranges) Set(list string) error {
	*r = nil
	for text := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		prefix, err := netip.ParsePrefix(text)
		if err != nil || prefix.Bits() == 0 {
			return fmt.Errorf("%q is not a CIDR of /1 or smaller, such as 10.0.0.0/8", text)
		}
		*r = append(*r, prefix.Masked())
	}
	return nil
}
