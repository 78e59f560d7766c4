//go:build e2e

// Package versions_test runs the releases of Kubernetes that are newer than the management cluster's.
package versions_test

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

var newer = []string{"v1.35.4", "v1.36.3", "v1.37.2"}

func TestMain(m *testing.M) { e2e.Suite{Versions: newer}.Main(m) }

// withWorker returns a tenant whose one worker runs the workload. The sandbox may be on cgroup v1, which these kubelets refuse by default.
func withWorker(t *testing.T, name, version string) (*e2e.Cluster, *sandbox.Host) {
	c := e2e.Create(t, e2e.Namespace(t, name), "blue", e2e.ForWorkers, func(s *v1alpha1.TenantClusterSpec) {
		s.Version, s.Kubelet.Config = version, &runtime.RawExtension{Raw: []byte(`{"failCgroupV1": false}`)}
	}).Enter(t)
	host := e2e.Worker(t, name, version)
	c.Join(t, host)
	c.RunWorkload(t)
	return c, host
}

func check(t *testing.T, c *e2e.Cluster, version string) {
	c.AwaitSettled(t)
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	c.CheckTunnel(t)
	pod := c.WebPods(t)[0].Name
	c.AwaitOutput(t, pod, "exec", pod, "-c", "web", "--", "/workload", "get", "http://web")
	c.AwaitOutput(t, version, "exec", pod, "-c", "web", "--", "/workload", "api", "/version")
	e2e.Must(t, errors.Join(e2e.Same(version, c.Status.Version), e2e.Same([]string{version}, c.Status.Nodes.Versions)))
}

func TestNewTenant(t *testing.T) {
	for _, version := range newer {
		t.Run(version, func(t *testing.T) {
			c, _ := withWorker(t, strings.ReplaceAll(version, ".", "-"), version)
			check(t, c, version)
			e2e.Must(t, e2e.Same(0, e2e.Restarts(c.Pods(t))))
		})
	}
}

func TestUpgradeThroughEach(t *testing.T) {
	c, host := withWorker(t, "through", project.DefaultKubernetesVersion)
	e2e.Must(t, e2e.Write(t, c.Config(t), "before", "the upgrades"))
	since := c.Generation + 1
	for _, version := range newer {
		c.Edit(t, `{"version": %q}`, version)
		c.AwaitPhase(t, v1alpha1.TenantUpdating, "Reconciling=False/WaitingForNodes")
		e2e.Must(t, host.UseKubelet(t.Context(), version))
		check(t, c, version)
	}
	e2e.Must(t, errors.Join(e2e.Holds(t, c.Config(t), "before", "the upgrades"), c.AlwaysServed(since)))
}
