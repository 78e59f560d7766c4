package serverpods

import (
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
)

// networkPolicy admits the API port, and lets the pods reach DNS, their store,
// their tunnel, and whatever lies outside the blocked ranges.
func (r *Resource) networkPolicy(cc *controllercontext.Context) *networkingv1.NetworkPolicy {
	tunnel := networkingv1.NetworkPolicyEgressRule{
		Ports: podspec.Ports(corev1.ProtocolTCP, key.EgressPort),
		To:    podspec.Pods(key.TunnelSelector(cc.Object)),
	}
	egress := slices.Concat(podspec.DNS(), []networkingv1.NetworkPolicyEgressRule{tunnel}, r.outside, r.store(cc))
	return &networkingv1.NetworkPolicy{ObjectMeta: key.Object(cc.Object), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: key.Selector(cc.Object)},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{Ports: podspec.Ports(corev1.ProtocolTCP, key.APIPort)}},
		Egress:      egress,
	}}
}

// store opens the proxies of all stores, since the tenant may move. For pods of Berth 0.2.0 it also opens a managed store's
// members, or an external store's ports: a policy cannot name a host, and an address may be a Service's, which it never sees.
func (r *Resource) store(cc *controllercontext.Context) []networkingv1.NetworkPolicyEgressRule {
	name := cc.Object.Status.DataStore.Name
	rules := []networkingv1.NetworkPolicyEgressRule{{
		To: []networkingv1.NetworkPolicyPeer{podspec.StoreProxies(r.config.Namespace)}, Ports: podspec.Ports(corev1.ProtocolTCP, storekey.ClientPort),
	}}
	if !cc.Record.Direct() {
		return rules
	}
	for _, endpoint := range cc.Store.Access().Endpoints {
		parsed, err := url.Parse(endpoint)
		if err != nil {
			continue
		}
		rule := networkingv1.NetworkPolicyEgressRule{Ports: podspec.Ports(corev1.ProtocolTCP, intstr.Parse(parsed.Port()).IntVal)}
		if endpoint == storekey.ClientURL(name, r.config.Namespace) {
			rule.To = []networkingv1.NetworkPolicyPeer{{
				NamespaceSelector: podspec.InNamespace(r.config.Namespace),
				PodSelector:       &metav1.LabelSelector{MatchLabels: storekey.Selector(name)},
			}}
		}
		rules = append(rules, rule)
	}
	return rules
}
