//go:build e2e

package upgrades_test

import (
	"errors"
	"fmt"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestTwoMinorsInOneEdit(t *testing.T) {
	for _, replicas := range []int32{1, 2} {
		t.Run(fmt.Sprint("replicas=", replicas), func(t *testing.T) { twoMinors(t, replicas) })
	}
}

func twoMinors(t *testing.T, replicas int32) {
	// The removal of a neighbour can fail a write in flight, with or without an upgrade: see docs/reference/limits.md.
	e2e.AwaitNoTenants(t)
	name := fmt.Sprint("minors-", replicas)
	c := e2e.Create(t, e2e.Namespace(t, name), "blue", e2e.ForWorkers, atOldest, func(s *v1alpha1.TenantClusterSpec) {
		s.ControlPlane.Replicas = &replicas
	}).Enter(t)
	host := e2e.Worker(t, name, oldest)
	c.Join(t, host)
	c.RunWorkload(t)
	c.CheckTunnel(t)
	e2e.Must(t, e2e.Write(t, c.Config(t), "before", "the upgrade"))

	requests, since := startTraffic(t, c), c.Generation+1
	c.Edit(t, `{"version": %q}`, newest)
	c.AwaitPhase(t, v1alpha1.TenantUpdating, "Reconciling=True/Updating", middle, "a step towards "+newest)
	c.AwaitPhase(t, v1alpha1.TenantUpdating, "Reconciling=True/Updating", "Moving the control plane to "+newest)
	c.AwaitPhase(t, v1alpha1.TenantUpdating, "Reconciling=False/WaitingForNodes", name+" ("+oldest+")")
	c.AwaitOutput(t, "kube-proxy:"+newest, "get", "-n", "kube-system", "daemonset/kube-proxy", "-o", "jsonpath={..image}")
	c.Kubectl(t, "rollout", "status", "-n", "kube-system", "daemonset/kube-proxy", "--timeout=3m")
	requests.finish(t, c)

	e2e.Must(t, errors.Join(
		e2e.Same([]string{oldest, middle, newest}, ran(c)),
		e2e.Same(newest, c.Status.Version),
		e2e.Mentions(c.Kubectl(t, "get", "--raw", "/version"), newest),
		e2e.HasCondition(c.Status.Conditions, "Stalled=False/NotStalled"),
		e2e.Same([]string{oldest}, reached(c)),
		e2e.Holds(t, c.Config(t), "before", "the upgrade"),
	))
	c.CheckTunnel(t)

	e2e.Must(t, host.UseKubelet(t.Context(), newest))
	c.AwaitSettled(t)
	e2e.Must(t, errors.Join(
		e2e.Same([]string{newest}, c.Status.Nodes.Versions),
		e2e.Same([]string{"Updated " + newest, "Updating " + newest, "Created " + oldest, "Creating " + oldest}, c.History()),
		e2e.Same([]string{newest, oldest}, reached(c)),
		c.AlwaysServed(since),
	))
	c.AwaitEvents(t, "Normal Provisioned", "Normal Updating", "Normal Provisioned")
}
