// Package template derives a TenantCluster from a backup.
package template

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/archive"
)

// maxExtraSANs is the CRD's limit.
const maxExtraSANs = 64

// Tenant returns the object to create.
func Tenant(name types.NamespacedName, spec *v1alpha1.TenantClusterSpec) *v1alpha1.TenantCluster {
	return &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}, Spec: *spec.DeepCopy()}
}

// Spec returns the backup's spec, for a tenant of a name. Under its old name the tenant takes its old address, so
// that kubeconfigs and nodes go on working. Under another it is a clone, which takes nothing that the original may still use.
func Spec(backup archive.Header, name types.NamespacedName, quota *resource.Quantity) *v1alpha1.TenantClusterSpec {
	spec := backup.Spec.DeepCopy()
	// More than the default takes the platform admin's right, and whoever has a backup key can write any spec.
	if quota != nil || spec.DataStore.QuotaBytes() > (v1alpha1.DataStoreChoice{}).QuotaBytes() {
		spec.DataStore.Quota = quota
	}
	spec.DataStore.Name, spec.Hibernated = "", false
	// An accepted spec has the template's fields, and the template may be gone.
	spec.TemplateName = ""
	// These described an address that the original kept from before the gateway.
	if e := &spec.Endpoint; e.Type == v1alpha1.EndpointGateway {
		e.Host, e.Port, e.TunnelPort, e.LoadBalancerClass, e.ExternalTrafficPolicy = "", 0, 0, "", ""
	}
	// An accepted spec has the policy's text, and the ConfigMap may be gone.
	spec.Audit.PolicyConfigMapName = ""

	if name == backup.Record.Tenant() {
		pin(&spec.Endpoint, backup.Endpoint, backup.Tunnel)
		return spec
	}
	detach(spec)
	return spec
}

func pin(spec *v1alpha1.Endpoint, api v1alpha1.EndpointStatus, tunnel v1alpha1.TunnelStatus) {
	if nodePort(spec) && api.Type == v1alpha1.EndpointNodePort {
		spec.Host, spec.Port = cmp.Or(spec.Host, api.Host), cmp.Or(spec.Port, api.Port)
	}
	if nodePort(spec) && tunnel.Type == v1alpha1.EndpointNodePort {
		spec.TunnelPort = cmp.Or(spec.TunnelPort, tunnel.Port)
	}
	// A new Service need not get the old one's address, so that is only kept valid, and not advertised.
	for _, host := range append([]string{api.Host}, api.PreviousHosts...) {
		if host != "" && host != spec.Host && !slices.Contains(spec.ExtraSANs, host) && len(spec.ExtraSANs) < maxExtraSANs {
			spec.ExtraSANs = append(spec.ExtraSANs, host)
		}
	}
}

func nodePort(spec *v1alpha1.Endpoint) bool {
	return cmp.Or(spec.Type, v1alpha1.EndpointNodePort) == v1alpha1.EndpointNodePort
}
