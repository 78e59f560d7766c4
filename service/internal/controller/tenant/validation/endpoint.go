package validation

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Host returns a DNS name or IP address in its canonical spelling, and whether clients could be given it.
func Host(text string) (string, bool) {
	host := lower(text)
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		address = address.Unmap()
		return address.String(), address.Zone() == "" && (address.IsGlobalUnicast() || address.IsLoopback())
	}
	host = strings.TrimSuffix(host, ".")
	// A last label of digits is a mistyped address, not a name.
	numeric := strings.Trim(host[strings.LastIndex(host, ".")+1:], "0123456789") == ""
	return host, !numeric && len(validation.IsDNS1123Subdomain(host)) == 0
}

func acceptEndpoint(endpoint *v1alpha1.Endpoint, found *problems) {
	if strings.TrimSpace(endpoint.Host) == "" {
		endpoint.Host = ""
	} else {
		endpoint.Host = acceptHost(specPath.Child("endpoint", "host"), endpoint.Host, found)
	}
	for i, text := range endpoint.ExtraSANs {
		wildcard := ""
		if name, ok := strings.CutPrefix(lower(text), "*."); ok {
			wildcard, text = "*.", name
		}
		at := specPath.Child("endpoint", "extraSANs").Index(i)
		host := acceptHost(at, text, found)
		if _, err := netip.ParseAddr(host); err == nil && wildcard != "" {
			found.add(at, "an address cannot have a wildcard; leave out the \"*.\"")
		}
		endpoint.ExtraSANs[i] = wildcard + host
	}
	for i, text := range endpoint.RetiredHosts {
		endpoint.RetiredHosts[i] = acceptHost(specPath.Child("endpoint", "retiredHosts").Index(i), text, found)
	}
	for i, text := range endpoint.SourceRanges {
		if prefix, err := netip.ParsePrefix(strings.TrimSpace(text)); err != nil {
			found.add(specPath.Child("endpoint", "sourceRanges").Index(i), "%q is not a CIDR; write one such as 192.0.2.0/24", text)
		} else {
			endpoint.SourceRanges[i] = prefix.Masked().String()
		}
	}
	if endpoint.Type != v1alpha1.EndpointLoadBalancer && (len(endpoint.SourceRanges) > 0 || endpoint.LoadBalancerClass != "") {
		found.add(specPath.Child("endpoint"), "sourceRanges and loadBalancerClass have no effect on type %s; remove them, or use type LoadBalancer", endpoint.Type)
	}
	if endpoint.Type == v1alpha1.EndpointNodePort && endpoint.Port != 0 && endpoint.Port == endpoint.TunnelPort {
		found.add(specPath.Child("endpoint", "tunnelPort"), "is the same as port; choose another")
	}
	acceptAnnotations(specPath.Child("endpoint", "annotations"), endpoint.Annotations, found)
	acceptAnnotations(specPath.Child("endpoint", "tunnelAnnotations"), endpoint.TunnelAnnotations, found)
}

func acceptAnnotations(at *field.Path, annotations map[string]string, found *problems) {
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		if len(validation.IsQualifiedName(strings.ToLower(name))) > 0 || strings.HasPrefix(name, v1alpha1.GroupVersion.Group+"/") {
			found.add(at, "%q cannot be used; write a key such as example.com/name, outside berth.dev/", name)
		}
	}
	if err := apivalidation.ValidateAnnotationsSize(annotations); err != nil {
		found.add(at, "%v; shorten them", err)
	}
}

func acceptHost(at *field.Path, text string, found *problems) string {
	host, ok := Host(text)
	if !ok {
		found.add(at, "%q is not a DNS name or an address that clients can use; leave out any scheme and port", text)
	}
	return host
}
