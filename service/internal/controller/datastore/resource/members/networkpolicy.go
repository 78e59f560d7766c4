package members

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
)

// networkPolicy admits the store's proxy and the operator as clients, and members as peers. Control planes are admitted while any
// is direct. The health port needs no rule, since no policy keeps a kubelet from its own pods. Members reach only each other and DNS.
func (r *Resource) networkPolicy(store string, direct bool) *networkingv1.NetworkPolicy {
	members := metav1.LabelSelector{MatchLabels: storekey.Selector(store)}
	peers := []networkingv1.NetworkPolicyPeer{{PodSelector: &members}}
	clients := []networkingv1.NetworkPolicyPeer{podspec.Operator(), {PodSelector: &metav1.LabelSelector{MatchLabels: storekey.ProxySelector(store)}}}
	if direct {
		clients = append(clients, podspec.ControlPlanes())
	}
	return &networkingv1.NetworkPolicy{ObjectMeta: r.named(storekey.Name(store)), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: members,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		Ingress: []networkingv1.NetworkPolicyIngressRule{
			{From: clients, Ports: podspec.Ports(corev1.ProtocolTCP, storekey.ClientPort)},
			{From: peers, Ports: podspec.Ports(corev1.ProtocolTCP, storekey.PeerPort)},
		},
		Egress: append(podspec.DNS(), networkingv1.NetworkPolicyEgressRule{To: peers, Ports: podspec.Ports(corev1.ProtocolTCP, storekey.PeerPort)}),
	}}
}
