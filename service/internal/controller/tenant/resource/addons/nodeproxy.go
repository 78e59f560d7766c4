package addons

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/tenantapi"
)

// nodeProxy leads each node's pods from default/kubernetes to the gateway.
func nodeProxy(cc *controllercontext.Context, image string) []runtime.Object {
	address := cc.Object.Status.Endpoint
	if address.Type != v1alpha1.EndpointGateway || onlyOwnNodes(cc) {
		return nil
	}
	container := func(name, flag string) corev1.Container {
		return podspec.Explained(name, image, "/berth", "node-proxy", "--listen="+key.NodeProxy(cc.Spec.Network).String(), flag)
	}
	prepare, proxy := container("add-address", "--add-address"), container("proxy", "--gateway="+key.Address(gatewayname.Pods.At(address.Host), address.Port))
	// Only root can use a capability that its program's file does not carry.
	rights := prepare.SecurityContext
	rights.RunAsUser, rights.RunAsNonRoot, rights.Capabilities.Add = new(int64(0)), new(false), []corev1.Capability{"NET_ADMIN"}
	proxy.Resources.Requests = podspec.Requests("5m", "32Mi")

	pod := podspec.Restricted()
	pod.InitContainers, pod.Containers = []corev1.Container{prepare}, []corev1.Container{proxy}
	// It drains its connections for up to five minutes.
	pod.TerminationGracePeriodSeconds = new(int64(310))
	if cc.RunsNodes() {
		others := corev1.NodeSelectorRequirement{Key: v1alpha1.NodeKindLabel, Operator: corev1.NodeSelectorOpDoesNotExist}
		pod.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{others}}},
		}}}
	}
	set := onEveryNode("berth-node-proxy", pod, nil)
	// A proxy shares its port with its successor, so no probe could tell the two apart.
	set.Spec.UpdateStrategy, set.Spec.MinReadySeconds = allAtOnce(), 5
	return []runtime.Object{set}
}

// onlyOwnNodes is true while no Node is known but pods and microVMs. Those need no proxy: they lead its address straight to the API server.
func onlyOwnNodes(cc *controllercontext.Context) bool {
	return cc.RunsNodes() && !slices.ContainsFunc(cc.Nodes.Items, func(node tenantapi.Node) bool { return !node.Own })
}
