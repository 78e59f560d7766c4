package validation

import (
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
	// A tenant that moves to the gateway may keep its load balancer.
	balanced := endpoint.Type == v1alpha1.EndpointLoadBalancer || endpoint.Type == v1alpha1.EndpointGateway
	if !balanced && (len(endpoint.SourceRanges) > 0 || endpoint.LoadBalancerClass != "") {
		found.add(specPath.Child("endpoint"), "sourceRanges and loadBalancerClass have no effect on type %s; remove them, or use type LoadBalancer or Gateway",
			endpoint.Type)
	}
	if endpoint.Type == v1alpha1.EndpointNodePort && endpoint.Port != 0 && endpoint.Port == endpoint.TunnelPort {
		found.add(specPath.Child("endpoint", "tunnelPort"), "is the same as port; choose another")
	}
	reachesPods := balanced || endpoint.Type == v1alpha1.EndpointNodePort && endpoint.Host != ""
	if endpoint.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal && !reachesPods {
		found.add(specPath.Child("endpoint", "externalTrafficPolicy"),
			"with Local, only the nodes that run the pods answer; use type LoadBalancer, or type NodePort with a host that leads to those nodes")
	}
	acceptLabels(specPath.Child("endpoint", "labels"), endpoint.Labels, found)
	acceptAnnotations(specPath.Child("endpoint", "annotations"), endpoint.Annotations, found)
	acceptAnnotations(specPath.Child("endpoint", "tunnelAnnotations"), endpoint.TunnelAnnotations, found)
}

func acceptHost(at *field.Path, text string, found *problems) string {
	host, ok := Host(text)
	if !ok {
		found.add(at, "%q is not a DNS name or an address that clients can use; leave out any scheme and port", text)
	}
	return host
}
