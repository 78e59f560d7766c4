package v1alpha1

import corev1 "k8s.io/api/core/v1"

// EndpointType is the type of the Service in front of a tenant's API servers, or Gateway.
// +kubebuilder:validation:Enum=NodePort;LoadBalancer;ClusterIP;Gateway
type EndpointType string

// The endpoint types.
const (
	EndpointNodePort     EndpointType = "NodePort"
	EndpointLoadBalancer EndpointType = "LoadBalancer"
	EndpointClusterIP    EndpointType = "ClusterIP"
	EndpointGateway      EndpointType = "Gateway"
)

// Endpoint says how clients reach a tenant's API server.
type Endpoint struct {
	// Type is the type of the tenant's own Service, or Gateway for the address that the whole fleet shares.
	// With Gateway, the host is NAME.NAMESPACE and the chart's gateway.domain. The default is NodePort.
	// +optional
	Type EndpointType `json:"type,omitempty"`
	// Host is the DNS name or IP address that clients are given. The default is the load balancer's
	// address, the Service's cluster IP, or for NodePort the chart's endpoint.host, else a node's
	// address. After a change, the certificate keeps the old host until retiredHosts lists it.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	Host string `json:"host,omitempty"`
	// Port is the port that clients are given. For NodePort the default is assigned once and kept.
	// For the other types it is 6443, unless the chart's platform.loadBalancerOnNodes holds.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
	// TunnelPort is the port to which nodes open the tunnel. For NodePort the default is assigned
	// once and kept. For the other types it is 8132, with the same exception as for port.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	TunnelPort int32 `json:"tunnelPort,omitempty"`
	// ExtraSANs are further DNS names and IP addresses for the API server's certificate.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=255
	ExtraSANs []string `json:"extraSANs,omitempty"`
	// RetiredHosts are entries of status.endpoint.previousHosts that the certificate should drop.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=255
	RetiredHosts []string `json:"retiredHosts,omitempty"`
	// TunnelAnnotations are put on the tunnel's Service, which has a load balancer of its own. The
	// default is annotations; set this where those name one address or DNS record.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	TunnelAnnotations map[string]string `json:"tunnelAnnotations,omitempty"`
	// Annotations are put on the Service.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
	// Labels are put on the Service and on the tunnel's. Keys of Berth and of Kubernetes itself are refused.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`

	// ExternalTrafficPolicy is that of both Services. Local keeps clients' addresses, and needs type LoadBalancer, or
	// type NodePort with a host that leads to the nodes which run the pods.
	// +optional
	// +kubebuilder:validation:Enum=Cluster;Local
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`

	// LoadBalancerClass is the Service's load balancer class. Only for type LoadBalancer.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	LoadBalancerClass string `json:"loadBalancerClass,omitempty"`
	// SourceRanges are the CIDRs that the load balancer or the gateway admits. Only for the types LoadBalancer and Gateway.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	SourceRanges []string `json:"sourceRanges,omitempty"`
}
