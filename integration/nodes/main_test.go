//go:build e2e

// Package nodes_test runs pools of pods and of microVMs, on a management cluster of two nodes in two zones that enforces NetworkPolicy.
// The microVMs are emulated.
package nodes_test

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/conformance"
	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

const (
	older  = "v1.33.4"
	newest = project.DefaultKubernetesVersion
	second = "node-2"
)

func TestMain(m *testing.M) {
	values := []string{"workers.pods.runtimeClassName=workers", "workers.tolerations[0].key=workers", "workers.tolerations[0].operator=Exists"}
	e2e.Suite{Values: append(values, e2e.GatewayValues...), Versions: []string{older}, Prepare: prepare}.Main(m)
}

func prepare(ctx context.Context, box *sandbox.Sandbox) error {
	if err := errors.Join(sandbox.PrepareNodes(ctx), box.NoticeLostNodes(ctx, 40*time.Second)); err != nil {
		return err
	}
	node, err := box.Node(ctx, second)
	if err != nil {
		return err
	}
	_, err = box.Kubectl(ctx, "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: workers}, handler: runc}", "apply", "--filename=-")
	for _, args := range [][]string{
		{"label", "node", box.Management().Name, corev1.LabelTopologyZone + "=a"},
		{"label", "node", second, corev1.LabelTopologyZone + "=b"},
		// Only workers run on the second node, so a test can take it away.
		{"taint", "node", second, "workers:NoSchedule"},
	} {
		_, failure := box.Kubectl(ctx, "", append(args, "--overwrite")...)
		err = errors.Join(err, failure)
	}
	err = errors.Join(err, box.ConnectNodes(ctx, box.Management(), node),
		box.LoadNodeImage(ctx, nodeimage.Pod, newest, node))
	if e2e.Selected("TestMicroVMs") {
		err = errors.Join(err, nodeimage.Prepare(ctx, nodeimage.MicroVM))
	}
	if e2e.Selected("TestConformance") {
		_, conformanceErr := conformance.Images(ctx)
		err = errors.Join(err, conformanceErr)
	}
	return err
}

func managementNodes(t *testing.T) []*sandbox.Host {
	node, err := e2e.Sandbox.Node(t.Context(), second)
	e2e.Must(t, err)
	return []*sandbox.Host{e2e.Sandbox.Management(), node}
}

func loadImage(t *testing.T, kind nodeimage.Kind, version string) {
	e2e.Must(t, e2e.Sandbox.LoadNodeImage(t.Context(), kind, version, managementNodes(t)[1]))
}

// team makes a namespace that may have pods as nodes.
func team(t *testing.T, name string) (namespace string, policy *v1alpha1.TenantPolicy) {
	return name, e2e.AllowPodWorkers(t, e2e.Namespace(t, name))
}

// cluster is a tenant with a pool of its name.
type cluster struct{ *e2e.Cluster }

// create runs "berth create", which returns when a pod can run.
func create(t *testing.T, namespace, name string, args ...string) cluster {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			for _, args := range [][]string{{"get", "nodepools", "-o", "wide"}, {"logs", "--selector=app.kubernetes.io/component=node", "--tail=15"}} {
				out, err := e2e.Sandbox.Kubectl(context.Background(), "", append(args, "-n", namespace)...)
				t.Logf("%s (%v):\n%s", args, err, out)
			}
		}
	})
	e2e.Berth(t, append([]string{"create", name, "-n", namespace, "--timeout=4m"}, args...)...)
	return enter(t, namespace, name)
}

func enter(t *testing.T, namespace, name string) cluster {
	return cluster{e2e.Follow(t, namespace, name).Enter(t)}
}

func (c cluster) pool(t *testing.T) *v1alpha1.NodePool {
	return e2e.Get(t, &v1alpha1.NodePool{ObjectMeta: e2e.Named(c.Namespace, c.Name)})
}

// awaitPool waits for a condition of the pool's present generation, as [e2e.HasCondition] takes it.
func awaitPool(t *testing.T, namespace, name, want string, parts ...string) {
	t.Helper()
	e2e.Eventually(t, "the pool to be "+want, func() error {
		pool := e2e.Get(t, &v1alpha1.NodePool{ObjectMeta: e2e.Named(namespace, name)})
		return errors.Join(e2e.Same(pool.Generation, pool.Status.ObservedGeneration), e2e.HasCondition(pool.Status.Conditions, want, parts...))
	})
}

func (c cluster) awaitPool(t *testing.T, want string, parts ...string) {
	t.Helper()
	awaitPool(t, c.Namespace, c.Name, want, parts...)
}

// workerPods lists the pods of the management cluster that are the tenant's nodes, in order of name.
func (c cluster) workerPods(t *testing.T) []corev1.Pod {
	return e2e.Pods(t, c.Namespace, client.MatchingLabels{v1alpha1.TenantIDLabel: c.Status.ID, "app.kubernetes.io/component": "node"})
}

func (c cluster) nodes(t *testing.T) []corev1.Node {
	list, err := c.API.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})
	e2e.Must(t, err)
	return list.Items
}

func disks(t *testing.T, namespace string) []string {
	return strings.Fields(e2e.Kubectl(t, "get", "persistentvolumeclaims", "-n", namespace, "-o", "jsonpath={.items[*].metadata.name}"))
}

// keeper has a volume of the default class, on which it notes each graceful stop. It runs as a user other than root.
const keeper = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: keeper}
spec:
  selector: {matchLabels: {app: keeper}}
  template:
    metadata: {labels: {app: keeper}}
    spec:
      terminationGracePeriodSeconds: 5
      securityContext: {runAsUser: 1000}
      containers:
        - name: keeper
          image: %s
          command: [sh, -c, "trap 'echo stopped >>/data/stops; exit' TERM; sleep 99999 & wait"]
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

// keep writes to a volume, and returns a check that the text is still there.
func (c cluster) keep(t *testing.T) (kept func(*testing.T, cluster)) {
	text := rand.Text()
	c.Apply(t, keeper, sandbox.BusyboxImage)
	c.AwaitOutput(t, "", "exec", "keeper-0", "--", "sh", "-c", "echo "+text+" >/data/text && sync")
	return func(t *testing.T, c cluster) {
		t.Helper()
		c.AwaitOutput(t, text, "exec", "keeper-0", "--", "cat", "/data/text")
	}
}

// reachEachOther has each pod of the workload fetch the others' pages, through the Service's name.
func (c cluster) reachEachOther(t *testing.T) {
	t.Helper()
	pods := c.WebPods(t)
	for _, from := range pods {
		for _, to := range pods {
			c.AwaitOutput(t, to.Name, "exec", from.Name, "-c", "talker", "--", "sh", "-c", "for i in 1 2 3 4 5 6; do timeout 5 wget -qO- http://web; done")
		}
	}
}
