package template

import (
	"maps"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// networkAnnotations are the Service annotations that say who can reach a load balancer, and name no address.
// A clone keeps these, so that it is no more public than its original. Any other may claim a DNS record or an address.
var networkAnnotations = []string{
	"cloud.google.com/load-balancer-type",
	"metallb.io/address-pool",
	"metallb.universe.tf/address-pool",
	"networking.gke.io/internal-load-balancer-subnet",
	"networking.gke.io/load-balancer-type",
	"service.beta.kubernetes.io/alibaba-cloud-loadbalancer-address-type",
	"service.beta.kubernetes.io/aws-load-balancer-internal",
	"service.beta.kubernetes.io/aws-load-balancer-nlb-target-type",
	"service.beta.kubernetes.io/aws-load-balancer-scheme",
	"service.beta.kubernetes.io/aws-load-balancer-security-groups",
	"service.beta.kubernetes.io/aws-load-balancer-subnets",
	"service.beta.kubernetes.io/aws-load-balancer-type",
	"service.beta.kubernetes.io/azure-load-balancer-internal",
	"service.beta.kubernetes.io/azure-load-balancer-internal-subnet",
	"service.beta.kubernetes.io/load-balancer-source-ranges",
	"service.beta.kubernetes.io/oci-load-balancer-internal",
	"service.beta.kubernetes.io/openstack-internal-load-balancer",
}

// detach takes out of a spec all that makes a tenant pass for its original.
func detach(spec *v1alpha1.TenantClusterSpec) {
	endpoint := &spec.Endpoint
	endpoint.Host, endpoint.ExtraSANs, endpoint.RetiredHosts = "", nil, nil
	if nodePort(endpoint) {
		endpoint.Port, endpoint.TunnelPort = 0, 0
	}
	for _, annotations := range []map[string]string{endpoint.Annotations, endpoint.TunnelAnnotations} {
		maps.DeleteFunc(annotations, func(name, _ string) bool { return !slices.Contains(networkAnnotations, name) })
	}
	// New keys need no rotation.
	spec.Certificates.CASecretName, spec.Certificates.Rotation = "", v1alpha1.Rotation{}
	spec.Authentication.ServiceAccountIssuer, spec.Certificates.ServiceAccountKeySecretName = "", ""
	spec.Backup.Schedule = ""
}
