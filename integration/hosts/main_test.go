//go:build e2e

// Package hosts_test enrols machines that boot systemd, and lets pools join, upgrade and replace them.
package hosts_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	oldest = "v1.32.3"
	middle = "v1.33.4"
	newest = "v1.34.3"
)

func TestMain(m *testing.M) { e2e.Suite{Versions: []string{oldest, middle}, Machines: true}.Main(m) }

// yard is a namespace, and the machines enrolled in it.
type yard struct {
	namespace string
	mirror    *e2e.Mirror
	machines  map[string]*sandbox.Host
}

func newYard(t *testing.T, name string) *yard {
	y := &yard{namespace: e2e.Namespace(t, name), mirror: e2e.StartMirror(t), machines: map[string]*sandbox.Host{}}
	t.Cleanup(func() {
		if t.Failed() {
			out, err := e2e.Sandbox.Kubectl(context.Background(), "", "get", "hosts,nodepools", "-n", name, "-o", "wide")
			t.Logf("hosts and pools (%v):\n%s", err, out)
		}
	})
	return y
}

// line returns the line that enrols a host. kubeadm's SystemVerification would judge the kernel, which is not the host's own.
func (y *yard) line(t *testing.T, name, domain string) string {
	t.Helper()
	line, more, _ := strings.Cut(e2e.Berth(t, "host", "add", name, "-n", y.namespace, "--failure-domain", domain,
		"--labels", "name="+name, "--mirror", y.mirror.URL, "--ignore-checks", "SystemVerification,Swap"), "\n")
	e2e.Must(t, e2e.Same("", more))
	return line
}

// enrol starts a machine for each name. Its first letter is its failure domain.
func (y *yard) enrol(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		y.machines[name] = e2e.Machine(t, name)
		y.shell(t, name, y.line(t, name, name[:1]))
	}
	for _, name := range names {
		y.awaitHost(t, name, v1alpha1.HostAvailable, "Ready=True/Available")
	}
}

func (y *yard) shell(t *testing.T, name, script string) string {
	t.Helper()
	out, err := y.machines[name].Run(t.Context(), "sh", "-ec", script)
	e2e.Must(t, err)
	return strings.TrimSpace(out)
}

// awaitKubeadm returns while kubeadm is at work on a machine.
func (y *yard) awaitKubeadm(t *testing.T, name, command string) {
	t.Helper()
	y.shell(t, name, "timeout 120 sh -c 'until pgrep -f \"^/usr/local/bin/kubeadm "+command+"\"; do sleep 0.05; done'")
}

func (y *yard) boot(t *testing.T, name string) {
	t.Helper()
	host, err := e2e.Sandbox.StartMachine(t.Context(), name)
	e2e.Must(t, err)
	y.machines[name] = host
}

func (y *yard) host(t *testing.T, name string) *v1alpha1.Host {
	return e2e.Get(t, &v1alpha1.Host{ObjectMeta: e2e.Named(y.namespace, name)})
}

func (y *yard) awaitHost(t *testing.T, name string, phase v1alpha1.HostPhase, condition string, parts ...string) (host *v1alpha1.Host) {
	t.Helper()
	e2e.Eventually(t, "Host "+name, func() error {
		host = y.host(t, name)
		return errors.Join(e2e.Same(phase, host.Status.Phase), e2e.HasCondition(host.Status.Conditions, condition, parts...))
	})
	return host
}

func (y *yard) pool(t *testing.T, name, spec string) *v1alpha1.NodePool {
	t.Helper()
	pool := &v1alpha1.NodePool{ObjectMeta: e2e.Named(y.namespace, name)}
	e2e.Must(t, errors.Join(yaml.UnmarshalStrict([]byte(spec), &pool.Spec), e2e.Management.Create(t.Context(), pool)))
	return pool
}

func awaitPool(t *testing.T, pool *v1alpha1.NodePool, condition string, parts ...string) {
	t.Helper()
	e2e.Eventually(t, "NodePool "+pool.Name, func() error {
		*pool = *e2e.Get(t, &v1alpha1.NodePool{ObjectMeta: e2e.Named(pool.Namespace, pool.Name)})
		return errors.Join(e2e.Same(pool.Generation, pool.Status.ObservedGeneration), e2e.HasCondition(pool.Status.Conditions, condition, parts...))
	})
}

// expectNodes checks a tenant's Nodes, each given as name=zone.
func expectNodes(t *testing.T, c *e2e.Cluster, want ...string) {
	t.Helper()
	e2e.Must(t, e2e.Same(strings.Join(want, " "), strings.TrimSpace(c.Kubectl(t, "get", "nodes", "-o",
		`jsonpath={range .items[*]}{.metadata.name}={.metadata.labels.topology\.kubernetes\.io/zone} {end}`))))
}

const webManifest = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 1
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
      containers:
        - name: web
          image: %s
          command: [sh, -c, "echo said-by-the-pod; sleep 2; touch /ready; sleep 9999"]
          readinessProbe: {exec: {command: [sh, -c, "test -e /ready"]}, periodSeconds: 2, timeoutSeconds: 20, failureThreshold: 10}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
`

func runWeb(t *testing.T, c *e2e.Cluster) {
	t.Helper()
	c.Apply(t, webManifest, sandbox.BusyboxImage)
	c.Kubectl(t, "rollout", "status", "deployment/web", "--timeout=3m")
}
