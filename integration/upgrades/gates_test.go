//go:build e2e

package upgrades_test

import (
	"errors"
	"strings"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestGates follows one tenant whose only kubelet is at the skew limit. Its steps build on each other.
func TestGates(t *testing.T) {
	c := e2e.Create(t, e2e.Namespace(t, "gates"), "blue", e2e.ForWorkers, atOldest, func(s *v1alpha1.TenantClusterSpec) {
		s.ControlPlane.APIServer.ExtraArgs = []v1alpha1.Arg{{Name: "runtime-config", Value: "admissionregistration.k8s.io/v1beta1=true"}}
	}).Enter(t)
	host := e2e.Worker(t, "antique", oldest)
	e2e.Must(t, host.UseKubelet(t.Context(), sandbox.OldKubelet))
	c.Join(t, host)
	antique := "antique (" + sandbox.OldKubelet + ")"

	t.Log("a plan names the steps, the kubelet and the removed API, and changes nothing")
	c.Kubectl(t, "get", "--raw", "/apis/admissionregistration.k8s.io/v1beta1/validatingadmissionpolicies")
	plan, err := e2e.Run(t, "berth", "upgrade", c.Name, "-n", c.Namespace, "--version", newest, "--plan")
	t.Log(plan)
	e2e.Must(t, errors.Join(
		e2e.Refused(err),
		e2e.Mentions(plan, middle, newest, "antique", sandbox.OldKubelet, "validatingadmissionpolicies"),
		e2e.Same(c.Generation, e2e.Get(t, c.DeepCopy()).Generation),
	))

	t.Log("the step waits for the kubelet, and names it")
	pod := c.Pods(t)[0].UID
	_, err = e2e.Run(t, "berth", "upgrade", c.Name, "-n", c.Namespace, "--version", middle)
	e2e.Must(t, e2e.Refused(err, antique))
	c.AwaitPhase(t, v1alpha1.TenantUpdating, "Reconciling=False/KubeletSkew", antique)
	e2e.Must(t, errors.Join(
		e2e.HasCondition(c.Status.Conditions, "Upgradeable=False/KubeletSkew", antique),
		e2e.HasCondition(c.Status.Conditions, "Stalled=False/NotStalled"),
		e2e.Same([]string{oldest}, ran(c)),
		e2e.Same(pod, c.Pods(t)[0].UID),
	))

	t.Log("it goes on by itself once the kubelet fits")
	e2e.Must(t, host.UseKubelet(t.Context(), oldest))
	c.AwaitPhase(t, v1alpha1.TenantUpdating, "Reconciling=False/WaitingForNodes", "antique ("+oldest+")")
	e2e.Must(t, host.UseKubelet(t.Context(), middle))
	c.Berth(t, "upgrade", "--version", middle)
	c.AwaitSettled(t)
	c.RunWorkload(t)
	c.CheckTunnel(t)

	t.Run("a version whose image does not exist", func(t *testing.T) { missingImage(t, c) })
	t.Run("an upgrade of Berth alone", func(t *testing.T) { berthAlone(t, c) })
}

func missingImage(t *testing.T, c *e2e.Cluster) {
	const absent = "v1.34.99"
	pod, versions, since := c.Pods(t)[0].UID, reached(c), c.Generation+1
	c.Edit(t, `{"version": %q}`, absent)
	c.AwaitPhase(t, v1alpha1.TenantDegraded, "Degraded=True/UnavailablePods", "cannot pull image", absent)
	e2e.Must(t, e2e.Write(t, c.Config(t), "meanwhile", "served"))

	c.Edit(t, `{"version": %q}`, middle)
	c.AwaitSettled(t)
	e2e.Must(t, errors.Join(
		e2e.Same(pod, c.Pods(t)[0].UID),
		e2e.Same(versions, reached(c)),
		e2e.Same([]string{"Updated " + middle, "Updating " + middle, "Updating " + absent}, c.History()[:3]),
		e2e.Same(true, c.Status.History[2].Superseded),
		c.AlwaysServed(since),
	))
}

// berthAlone stands for a newer Berth by a new operator process whose every default image differs.
func berthAlone(t *testing.T, c *e2e.Cluster) {
	snapshot := func() string {
		const fields = `jsonpath={range .items[*]}{.metadata.uid} {.metadata.generation} {.data} {.status.containerStatuses[*].restartCount}{"\n"}{end}`
		return e2e.Kubectl(t, "get", "deployments,pods", "-n", c.Namespace, "-o", fields) +
			c.Kubectl(t, "get", "deployments,daemonsets,configmaps,pods", "-n", "kube-system", "-o", fields)
	}
	c.Kubectl(t, "rollout", "status", "-n", "kube-system", "daemonset", "--timeout=3m")
	before, operator := snapshot(), e2e.OperatorPods(t)[0].DeepCopy()

	_, err := e2e.Run(t, "helm", "upgrade", "berth", "../../helm/berth", "-n", e2e.System, "--reuse-values", "--wait", "--set",
		"imageRegistry=mirror.example.com,images.etcd="+sandbox.EtcdImage+",images.coreDNS=mirror.example.com/coredns:next")
	e2e.Must(t, err)
	defer func() {
		upgraded := e2e.OperatorPods(t)[0].DeepCopy()
		_, err := e2e.Run(t, "helm", "rollback", "berth", "-n", e2e.System, "--wait")
		e2e.Must(t, err)
		e2e.AwaitGone(t, upgraded)
	}()
	e2e.AwaitGone(t, operator)
	e2e.Eventually(t, "the new operator", func() error { return e2e.Mentions(e2e.OperatorPage(t, "/metrics"), `resource="cleanup"`) })
	// A deleted object that comes back shows that the new operator has been at work inside the tenant.
	uid := func() string {
		return c.Kubectl(t, "get", "clusterrolebinding", "berth:coredns", "-o", "jsonpath={.metadata.uid}")
	}
	deleted := uid()
	c.Kubectl(t, "delete", "clusterrolebinding", "berth:coredns", "--wait=false")
	c.AwaitOutput(t, "berth:coredns", "get", "clusterrolebinding", "berth:coredns")
	c.Reconcile(t, 5)
	// The inventory in the tenant records the UID of each object that Berth made.
	e2e.Must(t, e2e.Same(strings.ReplaceAll(before, deleted, uid()), snapshot()))

	t.Log("on request, the tenant takes up the new images")
	e2e.Patch(t, c.DeepCopy(), `{"metadata": {"annotations": {%q: "1"}}}`, v1alpha1.RefreshComponentsAnnotation)
	c.AwaitOutput(t, "mirror.example.com/coredns:next", "get", "-n", "kube-system", "deployment/coredns", "-o", "jsonpath={..image}")
}
