package loadbalancers

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/balancer"
)

const (
	// maxBalancers holds also in a namespace without a quota.
	maxBalancers = 16
	// Where load balancers take their ports on every node, tenants get only these. The others are the nodes' own, or those of tenants' APIs.
	firstNodeWidePort, lastNodeWidePort = 11000, 19999
)

// owner does not use the label of the tenant's own Services, by which the gateway finds API servers.
func owner(tenant *v1alpha1.TenantCluster) owned.Owner {
	marks := key.Owner(tenant)
	marks.Label = v1alpha1.LoadBalancerOfLabel
	return marks
}

func objectOf(tenant *v1alpha1.TenantCluster, request tenantapi.Balancer) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: tenant.Namespace, Name: naming.OfTenant(tenant.Name, tenant.Status.ID, "-lb-"+naming.Digest(12, request.Name.String()))}
}

// refusal says why the nth of a tenant's requests gets no load balancer, or returns "".
func refusal(request tenantapi.Balancer, n int, onNodes bool) string {
	switch {
	case n >= maxBalancers:
		return fmt.Sprintf("A tenant has at most %d load balancers. Delete an older Service of this type.", maxBalancers)
	case max(len(request.Ports), len(request.SourceRanges)) > tenantapi.MaxBalancerItems:
		return fmt.Sprintf("A load balancer has at most %d ports, and as many source ranges.", tenantapi.MaxBalancerItems)
	}
	for _, port := range request.Ports {
		switch {
		case port.Protocol == corev1.ProtocolSCTP:
			return "A load balancer passes only TCP and UDP."
		case port.NodePort == 0:
			return "A load balancer needs node ports. Leave out allocateLoadBalancerNodePorts."
		case port.NodePort < 1024 || port.NodePort == nodeprotocol.OverlayPort || port.NodePort == nodeprotocol.HealthPort:
			return fmt.Sprintf("The nodes cannot take a load balancer's traffic at port %d. Choose another nodePort.", port.NodePort)
		case onNodes && (port.Port < firstNodeWidePort || port.Port > lastNodeWidePort):
			return fmt.Sprintf("The management cluster's load balancers take their ports on its own nodes. Choose a port from %d to %d, in place of %d.",
				firstNodeWidePort, lastNodeWidePort, port.Port)
		}
	}
	return ""
}

// desired takes no annotation from the tenant, since one could ask the cloud for another team's address or certificate.
func desired(tenant *v1alpha1.TenantCluster, request tenantapi.Balancer) *corev1.Service {
	service := &corev1.Service{ObjectMeta: objectOf(tenant, request), Spec: corev1.ServiceSpec{
		Type:                     corev1.ServiceTypeLoadBalancer,
		Selector:                 podspec.NodesOf(tenant.Status.ID),
		LoadBalancerSourceRanges: request.SourceRanges,
	}}
	service.Annotations = map[string]string{"berth.dev/tenant-service": request.Name.String(), balancer.ClusterIPAnnotation: request.ClusterIP}
	for _, port := range request.Ports {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: fmt.Sprint(strings.ToLower(string(port.Protocol)), "-", port.Port), Protocol: port.Protocol, Port: port.Port,
			TargetPort: intstr.FromInt32(port.NodePort),
		})
	}
	return service
}

// keepAssigned keeps a class that the management cluster has filled in.
func keepAssigned(next, live *corev1.Service) {
	if live != nil {
		next.Spec.LoadBalancerClass = live.Spec.LoadBalancerClass
	}
}

// statusOf leaves out the mode of each address. The tenant's kube-proxy then serves its own pods directly, which could not reach a private address.
func statusOf(live *corev1.Service) tenantapi.BalancerStatus {
	status := tenantapi.BalancerStatus{Message: "Waiting for the management cluster to give its Service " + live.Name + " an address."}
	for _, ingress := range live.Status.LoadBalancer.Ingress {
		status.Ingress = append(status.Ingress, corev1.LoadBalancerIngress{IP: ingress.IP, Hostname: ingress.Hostname})
		status.Message = "The load balancer has an address."
	}
	return status
}
