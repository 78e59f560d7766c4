//go:build e2e

package gateway_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// TestIdleSleep follows a tenant that has a worker.
func TestIdleSleep(t *testing.T) {
	c := e2e.Create(t, e2e.Namespace(t, "sleep"), "blue", e2e.AtGateway, e2e.ForWorkers).Enter(t)
	c.Join(t, worker(t, "w1"))
	c.RunWorkload(t)
	c.Kubectl(t, "delete", "validatingwebhookconfigurations", "--all")
	// The test's own client would keep the tenant awake with its idle connection.
	utilnet.CloseIdleConnectionsFor(c.API.RESTClient().(*rest.RESTClient).Client.Transport)

	c.Edit(t, `{"sleep": {"after": "10s"}}`)
	c.AwaitPhase(t, v1alpha1.TenantReady, "Sleeping=False/WorkloadsRunning", "default/web-")
	c.Kubectl(t, "delete", "deployment", "web", "--cascade=foreground")
	// Meanwhile the kubelet, kube-proxy, CoreDNS and the tunnel's agent are connected, and the operator probes.
	c.AwaitAsleep(t)
	since := c.Status.Sleep.Since

	// They all try again within this time.
	time.Sleep(35 * time.Second)
	e2e.Must(t, e2e.Same(since, e2e.Get(t, c.DeepCopy()).Status.Sleep.Since))

	// Without the operator, the wake outlasts three of Go's handshake timeouts.
	time.AfterFunc(30*time.Second, stopOperator(t))
	start := time.Now()
	e2e.Must(t, e2e.Mentions(c.Kubectl(t, "get", "nodes"), "w1"))
	t.Logf("kubectl answered after %s", time.Since(start))

	c.Edit(t, `{"sleep": null}`)
	c.AwaitCondition(t, "TunnelReady=True/Available")
	c.AwaitOutput(t, "CoreDNS-", "logs", "-n", "kube-system", "deployment/coredns")
	neverDegraded(t, c)
	// The controller manager did not have to wait for its predecessor's lease.
	c.AwaitOutput(t, "transitions=0", "get", "lease", "-n", "kube-system", "kube-controller-manager", "-o", "jsonpath=transitions={.spec.leaseTransitions}")

	c.Edit(t, `{"hibernated": true, "sleep": {"after": "10s"}}`)
	c.AwaitNoPods(t)
	e2e.Must(t, e2e.Refused(handshake(t, c.Status.Endpoint.Host), "EOF"))
	e2e.Must(t, e2e.Same(v1alpha1.TenantHibernated, e2e.Get(t, c.DeepCopy()).Status.Phase))
}

func neverDegraded(t *testing.T, c *e2e.Cluster) {
	for _, state := range c.States() {
		if state.Status.Phase == v1alpha1.TenantDegraded {
			t.Errorf("the tenant was Degraded: %+v", meta.FindStatusCondition(state.Status.Conditions, v1alpha1.ConditionReady))
		}
	}
}

// TestSleepCycles writes with kubectl at each stage of the stop: as it is decided, while the API server drains, as that closes its port, and afterwards.
func TestSleepCycles(t *testing.T) {
	const cycles, idle = 50, 5 * time.Second
	c := e2e.Create(t, e2e.Namespace(t, "cycles"), "blue", e2e.SleepAfter(idle)).Enter(t)
	calls := 0
	write := func() {
		c.Apply(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "call-%d", "labels": {"written": ""}}}`, calls)
		calls++
	}
	delays := []time.Duration{0, 0, 20, 100, 500, 2000, 3900, 4100, 5000, 8000}
	for cycle := range cycles {
		c.SkipPast()
		c.AwaitReady(t)
		// The first of each ten aims at the decision itself, and so may put it off.
		if cycle%len(delays) == 0 {
			write()
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(idle - time.Duration(cycle)*4*time.Millisecond)))
			write()
			c.SkipPast()
			c.AwaitReady(t)
		}
		c.Await(t, "falling asleep", func(s *v1alpha1.TenantCluster) error { return e2e.Same(true, s.Status.Sleep.Stopped()) })
		time.Sleep(delays[cycle%len(delays)] * time.Millisecond)
		// A call that the old pod answers within the second of the decision wakes nothing, so a second one follows.
		write()
		time.Sleep(time.Second)
		write()
	}
	e2e.Must(t, e2e.Same(calls, len(strings.Fields(c.Kubectl(t, "get", "configmaps", "-l", "written", "-o", "name")))))
	t.Logf("%d calls in %d changes of phase", calls, len(c.Phases()))
	neverDegraded(t, c)
}

func TestSleepersAreLookedAfter(t *testing.T) {
	namespace, s3 := e2e.Namespace(t, "sleepers"), e2e.StartS3(t)
	c := e2e.Create(t, namespace, "blue", e2e.SleepAfter(10*time.Second), func(s *v1alpha1.TenantClusterSpec) {
		s.Version, s.Backup.Destination = older, new(s3.Destination(t, namespace))
	}).Enter(t)
	c.Kubectl(t, "create", "configmap", "kept")
	c.AwaitAsleep(t)
	// From here on, only the end of Berth's own work can put it back to sleep.
	c.Edit(t, `{"sleep": {"after": "24h"}, "backup": {"schedule": "* * * * *"}}`)
	since := c.Status.Sleep.Since

	c.AwaitPhase(t, v1alpha1.TenantSleeping, "BackupCurrent=True/Complete")
	c.Edit(t, `{"backup": {"schedule": null}}`)
	c.AwaitNoPods(t)

	e2e.Patch(t, c.DeepCopy(), `{"metadata": {"labels": {"sleeper": "true"}}}`)
	e2e.Apply(t, `{"apiVersion": "berth.dev/v1alpha1", "kind": "FleetRollout", "metadata": {"name": "sleepers"},
	  "spec": {"version": %q, "selector": {"matchLabels": {"sleeper": "true"}}}}`, project.DefaultKubernetesVersion)
	c.AwaitCondition(t, "Sleeping=False/Maintenance", "FleetRollout sleepers")
	e2e.Kubectl(t, "wait", "fleetrollout/sleepers", "--for=jsonpath={.status.phase}=Complete", "--timeout=5m")
	c.AwaitAsleep(t)
	e2e.Must(t, errors.Join(e2e.Same(project.DefaultKubernetesVersion, c.Status.Version), e2e.Same(since, c.Status.Sleep.Since)))

	backup := e2e.Kubectl(t, "get", "tenantbackups", "-n", namespace, "-o", "jsonpath={.items[0].metadata.name}")
	c.Berth(t, "restore", "--from", backup, "--yes")
	c.AwaitAsleep(t)
	c.Berth(t, "wake")
	c.Kubectl(t, "get", "configmap", "kept")
	e2e.Kubectl(t, "delete", "fleetrollout/sleepers")
}

// TestSchedule needs no gateway.
func TestSchedule(t *testing.T) {
	c := e2e.Create(t, e2e.Namespace(t, "schedule"), "blue").AwaitReady(t)
	zone, err := time.LoadLocation("Asia/Kathmandu")
	e2e.Must(t, err)
	sleep := time.Now().Add(65 * time.Second).Truncate(time.Minute).In(zone)
	wake := sleep.Add(time.Minute)
	c.Edit(t, `{"sleep": {"schedule": {"sleep": %q, "wake": %q, "timeZone": %q}}}`, sleep.Format("4 15 * * *"), wake.Format("4 15 * * *"), zone)
	c.AwaitPhase(t, v1alpha1.TenantSleeping, "Sleeping=True/Scheduled")
	e2e.Must(t, e2e.Same(false, c.Status.Sleep.Since.Time.Before(sleep)))
	c.AwaitNoPods(t)
	c.AwaitReady(t)
	e2e.Must(t, errors.Join(e2e.Same(false, c.Status.Sleep.AwakeSince.Time.Before(wake)), e2e.Write(t, c.Config(t), "awake", "again")))
}
