package podspec

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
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

// Operator selects the operator's pods, in a policy of Berth's namespace.
func Operator() networkingv1.NetworkPolicyPeer {
	return networkingv1.NetworkPolicyPeer{
		PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app.kubernetes.io/name": "berth", owned.ComponentLabel: "operator"}},
	}
}

// ControlPlanes selects those of all tenants.
func ControlPlanes() networkingv1.NetworkPolicyPeer {
	return networkingv1.NetworkPolicyPeer{NamespaceSelector: &metav1.LabelSelector{}, PodSelector: &metav1.LabelSelector{
		MatchLabels:      map[string]string{owned.ComponentLabel: "control-plane"},
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: v1alpha1.TenantIDLabel, Operator: metav1.LabelSelectorOpExists}},
	}}
}

// StoreProxies selects those of all stores.
func StoreProxies(namespace string) networkingv1.NetworkPolicyPeer {
	return networkingv1.NetworkPolicyPeer{
		NamespaceSelector: InNamespace(namespace), PodSelector: &metav1.LabelSelector{MatchLabels: map[string]string{owned.ComponentLabel: storekey.ProxyComponent}},
	}
}

// ControlPlaneOf returns the labels of one tenant's control plane pods.
func ControlPlaneOf(tenantID string) map[string]string { return ofTenant(tenantID, "control-plane") }

// TunnelOf returns those of its tunnel's servers.
func TunnelOf(tenantID string) map[string]string { return ofTenant(tenantID, "tunnel") }

// NodesOf returns those of the pods that are its nodes, or that run them as microVMs.
func NodesOf(tenantID string) map[string]string { return ofTenant(tenantID, "node") }

func ofTenant(id, component string) map[string]string {
	return map[string]string{v1alpha1.TenantIDLabel: id, owned.ComponentLabel: component}
}

// Pods selects those of a policy's own namespace that have labels.
func Pods(labels map[string]string) []networkingv1.NetworkPolicyPeer {
	return []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{MatchLabels: labels}}}
}
