//go:build e2e

package nodes_test

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestWorkerIsolation(t *testing.T) {
	namespace := e2e.Namespace(t, "isolation")
	_, err := e2e.Run(t, "berth", "create", "blue", "-n", namespace, "--workers", "1")
	e2e.Must(t, e2e.Refused(err, "allowPrivilegedWorkers: true"))
	awaitPool(t, namespace, "blue", "Stalled=True/PolicyViolated", "allowPrivilegedWorkers")
	made := e2e.Kubectl(t, "get", "deployments,pods,persistentvolumeclaims", "-n", namespace, "--selector", v1alpha1.PoolIDLabel, "-o", "name")
	e2e.Must(t, errors.Join(e2e.Same("", made), e2e.Same(0, len(disks(t, namespace)))))

	policy := e2e.Allow(t, namespace)
	e2e.Patch(t, policy, `{"spec": {"allowPrivilegedWorkers": true}}`)
	awaitPool(t, namespace, "blue", "Stalled=True/UnavailablePods", "Pod Security", "enforce=privileged")
	e2e.Kubectl(t, "label", "--overwrite", "namespace", namespace, "pod-security.kubernetes.io/enforce=privileged")
	awaitPool(t, namespace, "blue", "Ready=True/Available")
	c, other := enter(t, namespace, "blue"), create(t, namespace, "green", "--workers", "1")
	worker := c.workerPods(t)[0]

	t.Run("a node has no credential of the management cluster, and keeps no token", func(t *testing.T) {
		e2e.Must(t, e2e.Same([]any{false, 2}, []any{*worker.Spec.AutomountServiceAccountToken, len(worker.Spec.Volumes)}))
		e2e.Eventually(t, "the token to go", func() error {
			secret := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(namespace, worker.Labels[v1alpha1.NodeObjectLabel])})
			tokens := c.Kubectl(t, "get", "secrets", "-n", "kube-system", "--field-selector=type=bootstrap.kubernetes.io/token", "-o", "name")
			return errors.Join(e2e.Same([]string{nodeprotocol.ConfigKey}, slices.Collect(maps.Keys(secret.Data))), e2e.Same("", tokens))
		})
	})

	address := func(host string, port int32) string { return net.JoinHostPort(host, fmt.Sprint(port)) }
	system := func(component string) corev1.Pod {
		return e2e.Pods(t, e2e.System, client.MatchingLabels{"app.kubernetes.io/component": component})[0]
	}
	first := e2e.Sandbox.Management().IP
	closed := map[string]string{
		"the management API":             address(first, 6443),
		"the management API's Service":   address("10.96.0.1", 443),
		"a management kubelet":           address(managementNodes(t)[1].IP, 10250),
		"the store":                      address(e2e.Pods(t, e2e.System, e2e.Members(e2e.AwaitStore(t, "default", "Ready=True/Available")))[0].Status.PodIP, 2379),
		"the store's proxy":              address(system("store-proxy").Status.PodIP, 2379),
		"the gateway":                    address(first, 30443),
		"another tenant's API server":    address(other.Pods(t)[0].Status.PodIP, 6443),
		"another tenant's Service":       address(other.Status.Endpoint.ClusterIP, 6443),
		"another tenant's address":       address(other.Status.Endpoint.Host, other.Status.Endpoint.Port),
		"another tenant's worker":        address(other.workerPods(t)[0].Status.PodIP, nodeprotocol.HealthPort),
		"a server that no policy allows": listen(t, http.NotFoundHandler()),
	}
	dial := func(target string) []string {
		host, port, _ := net.SplitHostPort(target)
		return []string{"sh", "-c", `timeout 3 nc "$0" "$1" -e true && echo open || echo closed`, host, port}
	}
	c.Kubectl(t, "run", "probe", "--image", sandbox.BusyboxImage, "--", "sleep", "9999")
	c.AwaitOutput(t, "open", append([]string{"exec", "probe", "--"}, dial("kubernetes.default:443")...)...)
	fromWorkload := func(target string) string {
		return c.Kubectl(t, append([]string{"exec", "probe", "--"}, dial(target)...)...)
	}
	// This is what a tenant's admin who is root on the node gets to. Only the NetworkPolicy is in the way.
	fromPod := func(target string) string {
		return e2e.Kubectl(t, append([]string{"exec", "-n", namespace, worker.Name, "--", "nsenter", "--net=/run/pod-network"}, dial(target)...)...)
	}
	e2e.Must(t, e2e.Same("open\n", fromPod(address(c.Status.Endpoint.ClusterIP, 6443))))

	for name, target := range closed {
		t.Run(name+" is out of reach", func(t *testing.T) {
			// The store admits nobody here. The others show that something listens.
			if !strings.HasPrefix(name, "the store") {
				connection, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(t.Context(), "tcp", target)
				e2e.Must(t, err)
				e2e.Must(t, connection.Close())
			}
			// In the tenant, the same address is that of its own API.
			if !strings.HasPrefix(target, "10.96.0.1:") {
				e2e.Must(t, e2e.Same("closed\n", fromWorkload(target)))
			}
			e2e.Must(t, e2e.Same("closed\n", fromPod(target)))
		})
	}

	t.Run("a policy opens a range", func(t *testing.T) {
		e2e.Patch(t, policy, `{"spec": {"allowedWorkerRanges": [" %s/32"]}}`, e2e.TestAddress)
		e2e.Eventually(t, "the server", func() error { return e2e.Same("open\n", fromWorkload(closed["a server that no policy allows"])) })
		e2e.Must(t, e2e.Same("closed\n", fromWorkload(closed["the management API"])))
	})

	t.Run("without the policy, a running node stays and no other is made", func(t *testing.T) {
		e2e.Patch(t, policy, `{"spec": {"allowPrivilegedWorkers": false}}`)
		c.awaitPool(t, "Stalled=True/PolicyViolated", "TenantPolicy "+policy.Name)
		e2e.Kubectl(t, "scale", "nodepool", "blue", "-n", namespace, "--replicas=2")
		c.awaitPool(t, "Stalled=True/PolicyViolated")
		e2e.Must(t, errors.Join(e2e.Same([]types.UID{worker.UID}, uids(c.workerPods(t))), e2e.Same(1, len(c.pool(t).Status.Nodes))))
	})
}

// listen returns the address of a server on the sandbox's own network.
func listen(t *testing.T, handler http.Handler) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", e2e.TestAddress+":0")
	e2e.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}}
	server.Start()
	t.Cleanup(server.Close)
	return listener.Addr().String()
}
