//go:build e2e

package hosts_test

import (
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// TestCgroupDriver has a real containerd whose driver is cgroupfs, which is its default.
func TestCgroupDriver(t *testing.T) {
	y := e2e.NewYard(t, "cgroups")
	tenant := e2e.Create(t, y.Namespace, "blue", e2e.ForWorkers)
	y.Enrol(t, "a1")
	y.AwaitHost(t, "a1", v1alpha1.HostAvailable, "Reachable=True/Available")

	y.Shell(t, "a1", "sed -i s/=cgroupfs/=systemd/ /etc/default/kubelet; systemctl restart berth-agent")
	y.AwaitHost(t, "a1", v1alpha1.HostQuarantined, "Ready=False/CheckFailed", "the cgroup driver systemd, and the runtime has cgroupfs")

	y.Shell(t, "a1", "sed -i s/--cgroup-driver=systemd// /etc/default/kubelet; systemctl restart berth-agent")
	y.AwaitHost(t, "a1", v1alpha1.HostAvailable, "Reachable=True/Available")
	tenant.AwaitReady(t)
	pool := &v1alpha1.NodePool{ObjectMeta: e2e.Named(y.Namespace, "pool"), Spec: v1alpha1.NodePoolSpec{ClusterName: "blue", Replicas: new(int32(1))}}
	e2e.Must(t, e2e.Management.Create(t.Context(), pool))
	awaits := func(want string, parts ...string) {
		e2e.Eventually(t, "the pool", func() error { return e2e.HasCondition(e2e.Get(t, pool).Status.Conditions, want, parts...) })
	}
	awaits("Stalled=True/InsufficientHosts", "cgroup driver is cgroupfs where the tenant's kubelets have systemd")

	tenant.Edit(t, `{"kubelet": {"config": {"cgroupDriver": "cgroupfs"}}}`)
	awaits("Ready=True/Available")
	e2e.Must(t, e2e.Management.Delete(t.Context(), pool))
	e2e.AwaitGone(t, pool)
}
