//go:build e2e

package nodes_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestMicroVMs(t *testing.T) {
	loadImage(t, nodeimage.MicroVM, newest)
	// The namespace admits only restricted pods, and has no policy.
	namespace := e2e.Namespace(t, "machines")
	_, err := e2e.Run(t, "berth", "create", "blue", "-n", namespace, "--workers", "1", "--worker-type", "microVMs")
	e2e.Must(t, e2e.Refused(err, "offers KVM", "devices.kubevirt.io/kvm", "emulation: true"))
	awaitPool(t, namespace, "blue", "Stalled=True/NoKVM")

	c := enter(t, namespace, "blue")
	e2e.Patch(t, c.pool(t), `{"spec": {"microVMs": {"emulation": true, "cpus": 1, "memory": "1536Mi"}}}`)
	c.awaitPool(t, "Ready=True/Available")
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	kept := c.keep(t)

	e2e.Step(t, "a pod has the machine's kernel, size and disk", func(t *testing.T) {
		own, err := os.ReadFile("/proc/sys/kernel/osrelease")
		e2e.Must(t, err)
		kernel := c.Kubectl(t, "exec", "keeper-0", "--", "uname", "-r")
		t.Logf("the pod's kernel is %s, and this machine's %s", strings.TrimSpace(kernel), bytes.TrimSpace(own))
		capacity := c.nodes(t)[0].Status.Capacity
		memory, disk := capacity.Memory().Value()>>20, capacity.StorageEphemeral().Value()>>20
		e2e.Must(t, errors.Join(e2e.Same(false, kernel == string(own)), e2e.Mentions(kernel, "cloud-amd64"), e2e.Same(1, capacity.Cpu().Value()),
			e2e.Same(true, memory > 1400 && memory <= 1536), e2e.Same(true, disk > 9500 && disk <= 10240)))
	})

	e2e.Step(t, "its pods reach those of a node in another zone, and are reached from outside", func(t *testing.T) {
		e2e.AllowPodWorkers(t, namespace)
		e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: NodePool, metadata: {name: quick, namespace: %s}, spec: {clusterName: blue, pods: {}}}`, namespace)
		awaitPool(t, namespace, "quick", "Ready=True/Available")
		c.Await(t, "with two nodes", func(s *v1alpha1.TenantCluster) error {
			return e2e.HasCondition(s.Status.Conditions, "NodesReady=True/Available", "2 of 2")
		})
		nodes := c.nodes(t)
		e2e.Must(t, e2e.Same(false, nodes[0].Labels[corev1.LabelTopologyZone] == nodes[1].Labels[corev1.LabelTopologyZone]))
		c.RunWorkload(t)
		c.reachEachOther(t)
		c.CheckTunnel(t)
		c.expose(t, "outside", "10.78.0.41", "")
		c.load(t)
		e2e.Kubectl(t, "delete", "nodepool", "quick", "-n", namespace)
	})

	e2e.Step(t, "its data survives a hibernation", func(t *testing.T) {
		c.Berth(t, "hibernate")
		c.AwaitNoPods(t)
		c.Berth(t, "wake")
		kept(t, c)
		e2e.Must(t, e2e.Same("stopped\n", c.Kubectl(t, "exec", "keeper-0", "--", "cat", "/data/stops")))
	})
}
