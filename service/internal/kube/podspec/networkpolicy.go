package podspec

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Ports returns one port for a rule of a NetworkPolicy.
func Ports(protocol corev1.Protocol, number int32) []networkingv1.NetworkPolicyPort {
	return []networkingv1.NetworkPolicyPort{{Protocol: &protocol, Port: new(intstr.FromInt32(number))}}
}

// InNamespace selects the namespace of a name.
func InNamespace(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: name}}
}

// DNS lets pods look up names. A policy sees the port of the pod behind a Service, which on OpenShift is 5353.
func DNS() []networkingv1.NetworkPolicyEgressRule {
	both := func(port int32) []networkingv1.NetworkPolicyPort {
		return append(Ports(corev1.ProtocolUDP, port), Ports(corev1.ProtocolTCP, port)...)
	}
	return []networkingv1.NetworkPolicyEgressRule{
		{Ports: both(53)},
		{Ports: both(5353), To: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: InNamespace("openshift-dns")}}},
	}
}
