//go:build e2e

package management_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

const strayPod = `
apiVersion: v1
kind: Pod
metadata: {name: stray, namespace: %s}
spec:
  terminationGracePeriodSeconds: 0
  securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
  containers:
    - {name: shell, image: %s, command: [sleep, "9999"], securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
`

// at returns a pod's address in each family, with each port.
func at(t *testing.T, pod corev1.Pod, ports ...string) (addresses []string) {
	e2e.Must(t, e2e.Same(2, len(pod.Status.PodIPs)))
	for _, ip := range pod.Status.PodIPs {
		for _, port := range ports {
			addresses = append(addresses, ip.IP+" "+port)
		}
	}
	return addresses
}

// reached returns the addresses to which a pod's container "shell" can connect.
func reached(t *testing.T, namespace, pod string, addresses ...string) []string {
	const script = `for address; do (nc -w 2 $address -e true 2>/dev/null && echo "$address") & done; wait`
	out := e2e.Kubectl(t, append([]string{"exec", "-n", namespace, pod, "-c", "shell", "--", "sh", "-c", script, "sh"}, addresses...)...)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return !slices.Contains(strings.Split(out, "\n"), address) })
}

// TestNetworkPolicies has one tenant use every path over IPv6, and tries its private ports and the store's from another's namespace and control plane.
func TestNetworkPolicies(t *testing.T) {
	namespace := e2e.Namespace(t, "red")
	e2e.Allow(t, namespace, sandbox.BusyboxImage)
	e2e.Apply(t, strayPod, namespace, sandbox.BusyboxImage)
	red := e2e.Create(t, namespace, "red", on("node-2"), throughFirstNode, func(s *v1alpha1.TenantClusterSpec) {
		s.ControlPlane.Sidecars = []v1alpha1.Sidecar{{Name: "shell", Image: sandbox.BusyboxImage, Command: []string{"sh", "-c", "trap exit TERM; sleep 9999 & wait"}}}
	})
	blue := overIPv6(t, e2e.Namespace(t, "blue"))
	red.AwaitReady(t)

	plane := blue.Pods(t)[0]
	tunnel := e2e.Pods(t, blue.Namespace, client.MatchingLabels{"app.kubernetes.io/component": "tunnel"})[0]
	public := slices.Concat(at(t, plane, "6443"), at(t, tunnel, "8132"))
	private := slices.Concat(at(t, plane, "10257", "10259"), at(t, tunnel, "8131", "8134"))
	var store []string
	nodes := map[string]bool{}
	for _, member := range members(t) {
		private, nodes[member.Spec.NodeName] = append(private, at(t, member, "2379", "2380", "2381")...), true
	}
	for _, proxy := range e2e.Pods(t, e2e.System, e2e.Proxies(e2e.AwaitStore(t, "default", "Ready=True/Available"))) {
		store, private = append(store, at(t, proxy, "2379")...), append(private, at(t, proxy, "8080")...)
	}
	first := e2e.Sandbox.Management()
	management := append(at(t, e2e.OperatorPods(t)[0], "8080"), first.IP+" 6443", first.IP6()+" 6443", first.IP+" 10250", "10.96.0.1 443")
	all := slices.Concat(public, private, store, management)
	e2e.Kubectl(t, "wait", "-n", namespace, "--for=condition=Ready", "pod/stray", "--timeout=2m")
	e2e.Must(t, errors.Join(
		e2e.Same(3, len(nodes)),
		e2e.Same(slices.Concat(public, management), reached(t, namespace, "stray", all...)),
		e2e.Same(store, reached(t, namespace, red.Pods(t)[0].Name, all...)),
	))
}

// overIPv6 returns a tenant that has only IPv6 ranges and a worker without an IPv4 address, once traffic has taken each path.
func overIPv6(t *testing.T, namespace string) *e2e.Cluster {
	c := e2e.Create(t, namespace, "blue", e2e.ForWorkers, on("node-3"), func(s *v1alpha1.TenantClusterSpec) {
		s.Endpoint.Host = e2e.Sandbox.Management().IP6()
		s.Network = v1alpha1.Network{PodCIDRs: []string{"fd44::/56"}, ServiceCIDRs: []string{"fd20::/108"}}
	})
	worker := e2e.Worker(t, "ipv6", project.DefaultKubernetesVersion)
	_, err := worker.Run(t.Context(), "sh", "-ec", `ip -4 address flush dev eth0
sed -i -e 's/\[{"subnet": "10[^]]*], //' -e 's/{"dst": "0.0.0.0.0"}, //' /etc/cni/net.d/*`)
	e2e.Must(t, err)
	cluster := c.Enter(t)
	cluster.Join(t, worker)
	cluster.RunWorkload(t)
	cluster.CheckTunnel(t)
	pod := cluster.WebPods(t)[0]
	e2e.Must(t, errors.Join(e2e.Same(worker.IP6(), pod.Status.HostIP), e2e.Mentions(pod.Status.PodIP, "fd44:")))
	inPod := []string{"exec", pod.Name, "-c", "web", "--", "/workload"}
	cluster.AwaitOutput(t, "fd20::1", append(inPod, "lookup", "kubernetes.default.svc.cluster.local")...)
	cluster.AwaitOutput(t, pod.Name, append(inPod, "get", "http://web")...)
	cluster.AwaitOutput(t, "gitVersion", append(inPod, "api", "/version")...)
	return cluster
}
