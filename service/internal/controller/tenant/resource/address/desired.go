package address

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/gatewayname"
)

const maxPreviousHosts = 8

// wantedAddress is the address that the spec and Service give. Its Host and
// Port are empty while they are not known.
func wantedAddress(spec v1alpha1.Endpoint, current v1alpha1.EndpointStatus, service *corev1.Service, defaultHost string) v1alpha1.EndpointStatus {
	wanted := v1alpha1.EndpointStatus{Type: spec.Type, Source: v1alpha1.HostFromService, ClusterIP: current.ClusterIP}
	if service != nil && exposes(service, spec.Type) {
		wanted.ClusterIP = service.Spec.ClusterIP
		wanted.Host, wanted.Port = serviceAddress(service, current.Host)
		if asked := key.Port(spec, current); asked != 0 && asked != wanted.Port {
			wanted.Port = 0 // The Service was edited, or has yet to take the change.
		}
	}
	switch nodePort := spec.Type == v1alpha1.EndpointNodePort; {
	case spec.Host != "":
		wanted.Host, wanted.Source = spec.Host, v1alpha1.HostFromSpec
	case nodePort && defaultHost != "":
		wanted.Host, wanted.Source = defaultHost, v1alpha1.HostFromChart
	case nodePort && current.Source == v1alpha1.HostFromNode:
		wanted.Host, wanted.Source = current.Host, v1alpha1.HostFromNode
	case nodePort:
		wanted.Source = v1alpha1.HostFromNode
	}
	return wanted
}

// gatewayAddress has no host once the gateway has been turned off.
func gatewayAddress(name types.NamespacedName, current v1alpha1.EndpointStatus, service *corev1.Service, gateway gatewayname.Gateway) v1alpha1.EndpointStatus {
	wanted := v1alpha1.EndpointStatus{Type: v1alpha1.EndpointGateway, Source: v1alpha1.HostFromChart, ClusterIP: current.ClusterIP}
	if service != nil {
		wanted.ClusterIP = service.Spec.ClusterIP
	}
	if gateway.Domain != "" {
		wanted.Host, wanted.Port = gatewayname.Host(name.Name, name.Namespace, gateway.Domain), gateway.Port
	}
	return wanted
}

func exposes(service *corev1.Service, as v1alpha1.EndpointType) bool {
	return string(service.Spec.Type) == string(as) && len(service.Spec.Ports) == 1
}

// serviceAddress keeps to the current host for as long as a load balancer lists it.
func serviceAddress(service *corev1.Service, current string) (host string, port int32) {
	switch service.Spec.Type {
	case corev1.ServiceTypeNodePort:
		return "", service.Spec.Ports[0].NodePort
	case corev1.ServiceTypeLoadBalancer:
		for _, ingress := range service.Status.LoadBalancer.Ingress {
			if name, ok := validation.Host(cmp.Or(ingress.Hostname, ingress.IP)); ok && (host == "" || name == current) {
				host, port = name, service.Spec.Ports[0].Port
			}
		}
		return host, port
	default:
		return service.Spec.ClusterIP, service.Spec.Ports[0].Port
	}
}

// advertise returns the address to publish. A tenant that has been Ready keeps
// its address, while that still works, until every pod serves the wanted host.
func advertise(spec v1alpha1.Endpoint, current, wanted v1alpha1.EndpointStatus, created, served bool) v1alpha1.EndpointStatus {
	next := current
	next.ClusterIP = wanted.ClusterIP
	// A Service keeps its cluster IP through any change of type, and its node port as a LoadBalancer.
	servicePort := wanted.Port
	if wanted.Type == v1alpha1.EndpointNodePort {
		servicePort = key.APIPort
	}
	kept := key.Kept(spec, current, created)
	stillWorks := current.Type == wanted.Type || kept.Host != "" && current.Type == kept.Type ||
		current.Type == v1alpha1.EndpointClusterIP && current.Port == servicePort ||
		current.Type == v1alpha1.EndpointNodePort && wanted.Type == v1alpha1.EndpointLoadBalancer
	switch {
	case wanted.Host == "" || wanted.Port == 0:
	case created && stillWorks && !served && wanted.Host != current.Host:
		if current.Type == wanted.Type {
			next.Port = wanted.Port
		}
	default:
		next = wanted
		next.PreviousHosts = current.PreviousHosts
		if created && current.Host != "" {
			next.PreviousHosts = slices.Concat([]string{current.Host}, current.PreviousHosts)
		}
	}
	next.PreviousHosts = slices.DeleteFunc(slices.Clone(next.PreviousHosts), func(host string) bool {
		return host == next.Host || slices.Contains(spec.RetiredHosts, host) || slices.Contains(spec.ExtraSANs, host)
	})
	next.PreviousHosts = next.PreviousHosts[:min(len(next.PreviousHosts), maxPreviousHosts)]
	next.Kept = kept
	return next
}
