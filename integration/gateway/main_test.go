//go:build e2e

// Package gateway_test reaches tenants through the gateway, and lets them sleep.
package gateway_test

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/project"
)

const older = "v1.33.4"

func TestMain(m *testing.M) { e2e.Suite{Values: e2e.GatewayValues, Versions: []string{older}}.Main(m) }

// worker has Berth's image, for the proxy on each node.
func worker(t *testing.T, name string) *sandbox.Host {
	host := e2e.Worker(t, name, project.DefaultKubernetesVersion)
	e2e.Must(t, e2e.Sandbox.LoadBerthOn(t.Context(), host))
	return host
}

func gatewayPods(t *testing.T) []corev1.Pod {
	return e2e.Pods(t, e2e.System, client.MatchingLabels{"app.kubernetes.io/component": "gateway"})
}

// stopOperator returns when its pod is gone. start may be called from any goroutine, and more than once.
func stopOperator(t *testing.T) (start func()) {
	pods := e2e.OperatorPods(t)
	e2e.Kubectl(t, "scale", "-n", e2e.System, "deployment/berth", "--replicas=0")
	start = func() {
		if _, err := e2e.Sandbox.Kubectl(context.Background(), "", "scale", "-n", e2e.System, "deployment/berth", "--replicas=1"); err != nil {
			t.Error(err)
		}
	}
	t.Cleanup(start)
	e2e.AwaitGone(t, &pods[0])
	return start
}

// podsReachTheAPI has a pod look up kubernetes.default, and dial it by its address.
func podsReachTheAPI(t *testing.T, c *e2e.Cluster) {
	inPod := []string{"exec", c.WebPods(t)[0].Name, "-c", "web", "--", "/workload"}
	c.AwaitOutput(t, "10.96.0.1", append(inPod, "lookup", "kubernetes.default.svc.cluster.local")...)
	c.AwaitOutput(t, `"versions"`, append(inPod, "api", "/api")...)
}

func apiEndpoint(t *testing.T, c *e2e.Cluster, want string) {
	c.AwaitOutput(t, want, "get", "endpointslice", "kubernetes", "-o", "jsonpath={.endpoints[0].addresses[0]}:{.ports[0].port}")
}
