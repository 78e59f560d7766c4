package members

import (
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

// The rules are evaluated as a network plugin would. No packet is sent.
func TestNetworkPolicyInASimulation(t *testing.T) {
	_, r := setUp(t)
	const component, tenant = "app.kubernetes.io/component", "berth.dev/tenant-id"
	operator := labels.Set{"app.kubernetes.io/name": "berth", component: "operator"}
	for name, c := range map[string]struct {
		namespace string
		pod       labels.Set
		want      []int
	}{
		"the operator":                 {dt.Namespace, operator, []int{storekey.ClientPort}},
		"its labels elsewhere":         {"team", operator, nil},
		"a control plane":              {"team", labels.Set{tenant: "a", component: "control-plane"}, nil},
		"one while a tenant is direct": {"direct", labels.Set{tenant: "a", component: "control-plane"}, []int{storekey.ClientPort}},
		"its proxy":                    {dt.Namespace, storekey.ProxySelector(dt.Name), []int{storekey.ClientPort}},
		"another store's proxy":        {dt.Namespace, storekey.ProxySelector("other"), nil},
		"a tunnel server":              {"team", labels.Set{tenant: "a", component: "tunnel"}, nil},
		"another program's pod":        {"team", labels.Set{component: "control-plane"}, nil},
		"a member":                     {dt.Namespace, storekey.Selector(dt.Name), []int{storekey.PeerPort}},
		"a member's labels elsewhere":  {"team", storekey.Selector(dt.Name), nil},
		"another store's member":       {dt.Namespace, storekey.Selector("other"), nil},
	} {
		var open []int
		for _, rule := range r.networkPolicy(dt.Name, c.namespace == "direct").Spec.Ingress {
			if len(rule.From) == 0 || slices.ContainsFunc(rule.From, func(peer networkingv1.NetworkPolicyPeer) bool {
				selector, err := metav1.LabelSelectorAsSelector(peer.PodSelector)
				testenv.Must(t, err)
				return (peer.NamespaceSelector != nil || c.namespace == dt.Namespace) && selector.Matches(c.pod)
			}) {
				open = append(open, rule.Ports[0].Port.IntValue())
			}
		}
		t.Run(name, func(t *testing.T) { testenv.Equal(t, "result", c.want, open) })
	}
}
