//go:build e2e

package nodes_test

import (
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/nodeimage"
)

func TestPodWorkers(t *testing.T) {
	loadImage(t, nodeimage.Pod, older)
	namespace, _ := team(t, "pods")
	before := traces(t)
	c := create(t, namespace, "blue", "--version", older, "--workers", "2")
	var kept func(*testing.T, cluster)

	e2e.Step(t, "pods on two nodes reach each other by name", func(t *testing.T) {
		var zones []string
		for _, node := range c.nodes(t) {
			zones = append(zones, node.Labels[corev1.LabelTopologyZone])
			e2e.Must(t, e2e.Same("2 2Gi", node.Status.Capacity.Cpu().String()+" "+node.Status.Capacity.Memory().String()))
		}
		e2e.Must(t, e2e.Same([]string{"a", "b"}, slices.Sorted(slices.Values(zones))))
		c.RunWorkload(t)
		c.reachEachOther(t)
		c.CheckTunnel(t)
		c.AwaitOutput(t, `"major": "1"`, "exec", "deploy/web", "-c", "web", "--", "/workload", "api", "/version")
		kept = c.keep(t)
	})

	e2e.Step(t, "a killed node comes back, and leaves no other Node", func(t *testing.T) {
		nodes, pods := c.nodes(t), c.workerPods(t)
		for _, pod := range pods {
			host := managementNodes(t)[slices.Index([]string{e2e.Sandbox.Management().Name, second}, pod.Spec.NodeName)]
			e2e.Must(t, errors.Join(host.Signal(t.Context(), pod.Namespace, pod.Name, "node", syscall.SIGKILL),
				e2e.Management.Delete(t.Context(), &pod, client.GracePeriodSeconds(0))))
		}
		e2e.Eventually(t, "other pods", func() error {
			now := slices.DeleteFunc(c.workerPods(t), func(p corev1.Pod) bool { return p.UID == pods[0].UID || p.UID == pods[1].UID })
			return e2e.Same(2, len(now))
		})
		kept(t, c)
		c.reachEachOther(t)
		c.awaitPool(t, "Ready=True/Available")
		now := c.nodes(t)
		e2e.Must(t, e2e.Same([]any{2, nodes[0].UID, nodes[1].UID}, []any{len(now), now[0].UID, now[1].UID}))
	})

	e2e.Step(t, "an upgrade waits for a PodDisruptionBudget", func(t *testing.T) {
		c.Kubectl(t, "create", "poddisruptionbudget", "web", "--selector=app=web", "--min-available=2")
		c.AwaitOutput(t, "2", "get", "poddisruptionbudget", "web", "-o", "jsonpath={.status.currentHealthy}")
		web, workers := c.WebPods(t), c.workerPods(t)
		c.Edit(t, `{"version": %q}`, newest)
		c.awaitPool(t, "Ready=False/DrainBlocked", "default/web-")
		e2e.Must(t, errors.Join(e2e.Same(uids(web), uids(c.WebPods(t))), e2e.Same(uids(workers), uids(c.workerPods(t)))))

		c.Kubectl(t, "patch", "poddisruptionbudget", "web", "--type=merge", "-p", `{"spec": {"minAvailable": 1}}`)
		e2e.Eventually(t, "both nodes at "+newest, func() error {
			if ready := c.Kubectl(t, "get", "deployment", "web", "-o", "jsonpath={.status.readyReplicas}"); ready == "" {
				t.Fatal("no pod of the workload is ready")
			}
			time.Sleep(500 * time.Millisecond)
			return e2e.HasCondition(c.pool(t).Status.Conditions, "Ready=True/Available", "2 of 2", newest)
		})
		c.AwaitSettled(t)
		e2e.Must(t, e2e.Same([]string{newest}, c.Status.Nodes.Versions))
		c.Kubectl(t, "rollout", "status", "deployment/web", "--timeout=2m")
		kept(t, c)
		c.reachEachOther(t)
	})

	e2e.Step(t, "deleting the tenant leaves nothing on the management nodes", func(t *testing.T) {
		e2e.Must(t, e2e.Same(false, slices.Equal(before, traces(t))))
		c.Berth(t, "delete", "--purge", "--yes")
		e2e.Eventually(t, "all of it to go", func() error {
			left := e2e.Kubectl(t, "get", "nodepools,pods,deployments,persistentvolumeclaims,secrets,services,networkpolicies", "-n", namespace, "-o", "name")
			return errors.Join(e2e.Same("", left), e2e.Same(before, traces(t)))
		})
	})
}

func uids(pods []corev1.Pod) (all []types.UID) {
	for _, pod := range pods {
		all = append(all, pod.UID)
	}
	return all
}

// traces lists what a node could leave on each management node: processes, control groups, mounts, interfaces and rules.
func traces(t *testing.T) (all []string) {
	const script = `
echo processes $(cat /proc/[0-9]*/comm 2>/dev/null | grep -cxE 'catatonit|kubelet|containerd|pause')
echo groups $(find /sys/fs/cgroup -mindepth 4 -type d -name kubepods | wc -l)
echo mounts $(grep -cE 'v1/var/|local-volume' /proc/1/mountinfo)
echo links $(ip -o link | grep -cE 'bridge0|overlay0|node0')
echo rules $(ip rule | wc -l) $(ip route | grep -c '^100[.]')`
	for _, host := range managementNodes(t) {
		out, err := host.Run(t.Context(), "sh", "-c", script)
		e2e.Must(t, err)
		all = append(all, host.Name+": "+strings.Join(strings.Fields(out), " "))
	}
	return all
}
