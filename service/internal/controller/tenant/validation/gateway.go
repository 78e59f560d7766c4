package validation

import (
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/gatewayname"
)

// Gateway refuses an accepted endpoint that the gateway cannot give the tenant of a name.
// keepsService is true while the tenant keeps the Service that it had before, to which the fields of other types then apply.
func Gateway(name string, endpoint v1alpha1.Endpoint, gateway gatewayname.Gateway, keepsService bool) error {
	var found problems
	at := specPath.Child("endpoint")
	switch {
	case endpoint.Type != v1alpha1.EndpointGateway:
	case gateway.Domain == "":
		found.add(at.Child("type"), "this Berth has no gateway; have the chart's gateway.enabled and gateway.domain set, or choose another type")
	case len(validation.IsDNS1123Label(name)) > 0:
		found.add(field.NewPath("metadata", "name"),
			"has a dot or more than 63 characters, so it cannot be part of a host at the gateway; choose another name or type")
	case len(endpoint.SourceRanges) > 0 && gateway.HidesSources:
		found.add(at.Child("sourceRanges"), "this gateway does not see its clients' addresses; "+
			"have the chart's gateway.proxyProtocolFrom or gateway.service set so that it does, or use type LoadBalancer")
	case !keepsService && (endpoint.Host != "" || endpoint.Port != 0 || endpoint.TunnelPort != 0 || endpoint.LoadBalancerClass != "" ||
		endpoint.ExternalTrafficPolicy != ""):
		found.add(at,
			"host, port, tunnelPort, loadBalancerClass and externalTrafficPolicy have no effect on type Gateway, whose address all tenants share; remove them")
	}
	return found.err()
}

func acceptSleep(spec *v1alpha1.TenantClusterSpec, found *problems) {
	if spec.Sleep.After != nil && spec.Endpoint.Type != v1alpha1.EndpointGateway {
		found.add(specPath.Child("sleep", "after"), "only the gateway notices clients; set spec.endpoint.type to Gateway, or use sleep.schedule")
	}
	if given := spec.Sleep.Schedule; given != nil {
		if _, err := schedule.ParseSleep(*given); err != nil {
			found.add(specPath.Child("sleep", "schedule"), "%v", err)
		}
	}
}
