package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"

	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Cluster is a Ready tenant, seen from inside.
type Cluster struct {
	*Tenant
	// API is its admin's client, on the address that it had when it became Ready.
	API  *kubernetes.Clientset
	file string
}

// ForWorkers gives a tenant what the sandbox's hosts need: a kube-proxy that leaves the machine's settings alone.
func ForWorkers(spec *v1alpha1.TenantClusterSpec) {
	spec.Addons.KubeProxy.Config = &runtime.RawExtension{Raw: []byte(`{"conntrack": {"maxPerCore": 0}, "oomScoreAdj": 0}`)}
}

// Enter waits until the tenant is Ready.
func (c *Tenant) Enter(t testing.TB) *Cluster {
	t.Helper()
	cluster := &Cluster{Tenant: c.AwaitReady(t), API: Client(t, c.Config(t)), file: filepath.Join(t.TempDir(), "kubeconfig")}
	Must(t, os.WriteFile(cluster.file, c.Kubeconfig(t), 0o600))
	t.Cleanup(func() {
		if t.Failed() {
			out, err := Sandbox.Kubectl(context.Background(), "", "--kubeconfig", cluster.file, "--request-timeout=10s", "get", "nodes,pods", "-A", "-o", "wide")
			t.Logf("inside the tenant (%v):\n%s", err, out)
		}
	})
	return cluster
}

// Try runs kubectl inside the tenant.
func (c *Cluster) Try(t testing.TB, stdin string, args ...string) (string, error) {
	return Sandbox.Kubectl(t.Context(), stdin, append([]string{"--kubeconfig", c.file}, args...)...)
}

// Kubectl runs kubectl inside the tenant, and ends the test if it fails.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := c.Try(t, "", args...)
	Must(t, err)
	return out
}

// AwaitOutput waits until kubectl, inside the tenant, succeeds and prints want.
func (c *Cluster) AwaitOutput(t testing.TB, want string, args ...string) {
	t.Helper()
	Eventually(t, "kubectl "+strings.Join(args, " "), func() error {
		out, err := c.Try(t, "", args...)
		if err = errors.Join(err, Mentions(out, want)); err != nil {
			time.Sleep(500 * time.Millisecond) // Each try is a process, and the cluster needs the cores.
		}
		return err
	})
}

// Apply applies YAML inside the tenant.
func (c *Cluster) Apply(t testing.TB, format string, args ...any) {
	t.Helper()
	_, err := c.Try(t, fmt.Sprintf(format, args...), "apply", "-f", "-")
	Must(t, err)
}

// Berth runs a command on this tenant, and ends the test if it fails.
func (c *Tenant) Berth(t testing.TB, command string, args ...string) string {
	t.Helper()
	return Berth(t, append([]string{command, c.Name, "-n", c.Namespace}, args...)...)
}

// Worker starts a host that the management cluster cannot dial, as if it were behind NAT, and removes it after the test.
func Worker(t testing.TB, name, version string) *sandbox.Host {
	t.Helper()
	host, err := Sandbox.StartHost(t.Context(), name, version)
	Must(t, err)
	t.Cleanup(func() {
		if !t.Failed() {
			Must(t, host.Remove(context.Background()))
		}
	})
	Must(t, host.HideFromManagement(t.Context()))
	return host
}

// Join runs the line that "berth join-command" prints on each host, and waits until all are Ready and the tunnel is up.
func (c *Cluster) Join(t testing.TB, hosts ...*sandbox.Host) {
	t.Helper()
	line, more, _ := strings.Cut(c.Berth(t, "join-command"), "\n")
	Must(t, Same("", more))
	for _, host := range hosts {
		// The preflight checks would judge the machine, not the host.
		_, err := host.Run(t.Context(), "sh", "-c", line+" --ignore-preflight-errors=all")
		Must(t, err)
	}
	c.Await(t, "joined", func(s *v1alpha1.TenantCluster) error {
		return errors.Join(
			HasCondition(s.Status.Conditions, "NodesReady=True/Available", fmt.Sprintf("%[1]d of %[1]d", len(hosts))),
			HasCondition(s.Status.Conditions, "TunnelReady=True/Available"))
	})
}
