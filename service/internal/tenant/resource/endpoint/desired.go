package endpoint

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

// service holds only what the spec chose, so that it does not change once a port has been assigned.
func service(cc *controllercontext.Context) *corev1.Service {
	spec := cc.Spec.Endpoint
	port := corev1.ServicePort{Name: "https", Port: key.APIPort, TargetPort: intstr.FromInt32(key.APIPort)}
	if spec.Type == v1alpha1.EndpointNodePort {
		port.NodePort = spec.Port
	} else {
		port.Port = cmp.Or(spec.Port, key.APIPort)
	}
	desired := &corev1.Service{ObjectMeta: key.Object(cc.Object), Spec: corev1.ServiceSpec{
		Type:                     corev1.ServiceType(spec.Type),
		Selector:                 key.Selector(cc.Object),
		Ports:                    []corev1.ServicePort{port},
		LoadBalancerSourceRanges: spec.SourceRanges,
	}}
	desired.Annotations = spec.Annotations
	if spec.LoadBalancerClass != "" {
		desired.Spec.LoadBalancerClass = &spec.LoadBalancerClass
	}
	if strings.Contains(cc.WantedHost, ":") {
		desired.Spec.IPFamilyPolicy = new(corev1.IPFamilyPolicyPreferDualStack)
	}
	return desired
}

// keepAssigned keeps what the management cluster and its load balancer chose.
func keepAssigned(cc *controllercontext.Context, sameClusterIP bool) func(next, live *corev1.Service) {
	return func(next, live *corev1.Service) {
		if next.Spec.Type == corev1.ServiceTypeNodePort {
			next.Spec.Ports[0].NodePort = key.Port(cc.Spec.Endpoint, cc.Object.Status.Endpoint)
		}
		// A Service that the pass saw may have been deleted since.
		if live == nil && (sameClusterIP || cc.Service != nil) {
			next.Spec.ClusterIP = cc.Object.Status.Endpoint.ClusterIP
		}
		if live != nil && live.Spec.Type == corev1.ServiceTypeLoadBalancer && next.Spec.Type == live.Spec.Type {
			next.Spec.LoadBalancerClass = cmp.Or(next.Spec.LoadBalancerClass, live.Spec.LoadBalancerClass)
			next.Spec.LoadBalancerIP = live.Spec.LoadBalancerIP
		}
	}
}
