//go:build e2e

package nodes_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestNodesFollowTheirTenant(t *testing.T) {
	namespace, _ := team(t, "life")
	c := create(t, namespace, "blue", "--workers", "1", "--endpoint-type", "Gateway")
	kept := c.keep(t)

	e2e.Step(t, "behind the gateway, pods reach the API", func(t *testing.T) {
		c.Kubectl(t, "run", "api", "--image", sandbox.WorkloadImage, "--restart=Never", "--", "api", "/version")
		c.AwaitOutput(t, `"major": "1"`, "logs", "api")
	})

	e2e.Step(t, "they sleep, and a request wakes them", func(t *testing.T) {
		// A schedule lets a tenant sleep although it runs workloads.
		minute := time.Now().UTC().Add(65 * time.Second)
		c.Edit(t, `{"sleep": {"schedule": {"sleep": "%d %d * * *", "wake": "0 0 29 2 *"}}}`, minute.Minute(), minute.Hour())
		c.AwaitAsleep(t)
		kept(t, c)
		e2e.Must(t, e2e.Same("stopped\n", c.Kubectl(t, "exec", "keeper-0", "--", "cat", "/data/stops")))
		c.Edit(t, `{"sleep": null}`)
		c.awaitPool(t, "Ready=True/Available")
	})

	e2e.Step(t, "they are undeleted with it", func(t *testing.T) {
		node := c.nodes(t)[0].UID
		c.Berth(t, "delete", "--yes")
		c.AwaitNoPods(t)
		c.awaitPool(t, "Ready=False/HostsKept", "berth undelete")
		c.Berth(t, "undelete")
		c = enter(t, namespace, "blue")
		kept(t, c)
		e2e.Must(t, e2e.Same(node, c.nodes(t)[0].UID))
	})
	c = enter(t, namespace, "blue")

	e2e.Step(t, "a new tenant of the name gets workers of its own", func(t *testing.T) {
		first := c.Status.ID
		c.Berth(t, "delete", "--yes")
		next := create(t, namespace, "blue", "--workers", "1")
		e2e.Must(t, errors.Join(e2e.Same(2, len(disks(t, namespace))), e2e.Same("", next.Kubectl(t, "get", "persistentvolumes", "-o", "name"))))
		next.Berth(t, "delete", "--yes")
		e2e.Berth(t, "delete", "blue", "-n", namespace, "--purge", "--yes", "--id", next.Status.ID)
		e2e.Eventually(t, "its disk to go", func() error { return e2e.Same(1, len(disks(t, namespace))) })
		e2e.AwaitGone(t, &v1alpha1.NodePool{ObjectMeta: e2e.Named(namespace, "blue")})

		e2e.Berth(t, "undelete", "blue", "-n", namespace)
		e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: NodePool, metadata: {name: blue, namespace: %s}, spec: {clusterName: blue, pods: {}}}`, namespace)
		c = enter(t, namespace, "blue")
		e2e.Must(t, e2e.Same(first, c.Status.ID))
		kept(t, c)
	})
	c = enter(t, namespace, "blue")

	e2e.Step(t, "a volume survives a scale to zero, and new limits", func(t *testing.T) {
		e2e.Kubectl(t, "scale", "nodepool", "blue", "-n", namespace, "--replicas=0")
		c.awaitPool(t, "Ready=True/Available", "0 of 0")
		e2e.Must(t, e2e.Same(0, len(c.nodes(t))+len(c.workerPods(t))))
		e2e.Kubectl(t, "scale", "nodepool", "blue", "-n", namespace, "--replicas=1")
		kept(t, c)
		e2e.Patch(t, c.pool(t), `{"spec": {"pods": {"resources": {"limits": {"cpu": "2500m", "memory": "1Gi"}}}}}`)
		c.awaitPool(t, "Ready=True/Available")
		status := c.nodes(t)[0].Status
		e2e.Must(t, e2e.Same("3 2500m 1Gi", fmt.Sprint(status.Capacity.Cpu(), status.Allocatable.Cpu(), status.Capacity.Memory())))
		kept(t, c)
		// A limit is a share of the time. It ties no pod to certain CPUs.
		e2e.Must(t, e2e.Same(fmt.Sprintln(runtime.NumCPU()), c.Kubectl(t, "exec", "keeper-0", "--", "nproc")))
	})

	e2e.Step(t, "a Node that is deleted registers again", func(t *testing.T) {
		c.Kubectl(t, "delete", "node", "blue-0")
		c.AwaitOutput(t, "blue-0", "get", "nodes")
		c.awaitPool(t, "Ready=True/Available")
		kept(t, c)
	})

	e2e.Step(t, "they move to a new CA", func(t *testing.T) {
		c.Berth(t, "rotate", "--timeout=5m")
		kept(t, enter(t, namespace, "blue"))
	})
	c = enter(t, namespace, "blue")

	e2e.Step(t, "a deleted claim's data is erased", func(t *testing.T) {
		c.Kubectl(t, "delete", "statefulset", "keeper")
		c.Kubectl(t, "delete", "persistentvolumeclaim", "data-keeper-0")
		e2e.Eventually(t, "the volume to go", func() error { return e2e.Same("", c.Kubectl(t, "get", "persistentvolumes", "-o", "name")) })
		e2e.Must(t, e2e.Same("", e2e.Kubectl(t, "exec", "-n", namespace, c.workerPods(t)[0].Name, "--", "ls", "/var/lib/berth/volumes")))
	})
}

func TestALostManagementNode(t *testing.T) {
	namespace, _ := team(t, "lost")
	c := create(t, namespace, "blue", "--workers", "2")
	e2e.Patch(t, c.pool(t), `{"spec": {"replaceAfter": "5s"}}`)
	lost := managementNodes(t)[1]
	on := func(node v1alpha1.PoolNode) bool { return node.ManagementNode == second }
	nodes := c.pool(t).Status.Nodes
	gone := nodes[slices.IndexFunc(nodes, on)].Claim.NodeName

	// Its kubelet and the worker's are stopped.
	signal := func(name string) {
		_, err := lost.Run(context.Background(), "sh", "-c", `kill -`+name+` $(pgrep -x kubelet)`)
		e2e.Must(t, err)
	}
	signal("STOP")
	t.Cleanup(func() { signal("CONT") })
	e2e.EventuallyWithin(t, 5*time.Minute, "another node in its place", func() error {
		var names []string
		for _, node := range c.nodes(t) {
			names = append(names, node.Name)
		}
		return errors.Join(e2e.Same(false, slices.Contains(names, gone)), e2e.HasCondition(c.pool(t).Status.Conditions, "Ready=True/Available", "2 of 2"))
	})
	e2e.Must(t, e2e.Same(3, len(disks(t, namespace))))
}

func TestAMistypedStorageClass(t *testing.T) {
	namespace, _ := team(t, "mistyped")
	e2e.Create(t, namespace, "blue")
	e2e.Apply(t, `{apiVersion: berth.dev/v1alpha1, kind: NodePool, metadata: {name: blue, namespace: %s},
  spec: {clusterName: blue, pods: {storageClassName: nope}}}`, namespace)
	awaitPool(t, namespace, "blue", "Ready=False/UnavailablePods", "StorageClass nope")
	e2e.Patch(t, &v1alpha1.NodePool{ObjectMeta: e2e.Named(namespace, "blue")}, `{"spec": {"pods": {"storageClassName": null}}}`)
	awaitPool(t, namespace, "blue", "Ready=True/Available")
}
