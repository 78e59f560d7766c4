//go:build e2e

// Package previous_test begins with the last release of Berth, and upgrades it to the checkout.
package previous_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// released is the commit of Berth 0.2.0.
const released = "ff27e083c18182c5311ba7229a922ff5ab045994"

func TestMain(m *testing.M) { e2e.Suite{Release: released, Machines: true}.Main(m) }

func TestUpgradeFromTheLastRelease(t *testing.T) {
	t.Log("the release makes a tenant, an agent with a pod, and a backup")
	y, s3 := e2e.NewYard(t, "previous"), e2e.StartS3(t)
	destination := s3.Destination(t, y.Namespace)
	tenant := e2e.Create(t, y.Namespace, "blue", e2e.ForWorkers, func(s *v1alpha1.TenantClusterSpec) { s.Backup.Destination = &destination })
	y.Enrol(t, "a1")
	pool := &v1alpha1.NodePool{ObjectMeta: e2e.Named(y.Namespace, "general"), Spec: v1alpha1.NodePoolSpec{ClusterName: "blue"}}
	e2e.Must(t, e2e.Management.Create(t.Context(), pool))
	blue := tenant.Enter(t)
	awaitPool(t, pool)
	runPod(t, blue, "survivor")
	blue.AwaitCondition(t, "AddonsRunning=True/Available")
	config := blue.Config(t)
	e2e.Must(t, e2e.Write(t, config, "kept", "old"))
	blue.Berth(t, "backup", "--name", "old")
	green := joinByHand(t)
	kubelet := func() string { return y.Shell(t, "a1", "systemctl show --property=MainPID,InvocationID kubelet") }
	pods, process, address, operator := podsOf(t, blue), kubelet(), blue.Status.Endpoint, e2e.OperatorPods(t)[0].Spec.Containers[0].Image

	t.Log("the upgrade fails no write, and replaces only the control plane, which then uses the proxy")
	root := e2e.DialStore(t, "default")
	blue.SkipPast()
	seen, writes := len(blue.States()), startWrites(t, config)
	e2e.Must(t, e2e.Sandbox.InstallBerth(t.Context(), "--set", "dataStore.replicas=1"))
	e2e.Eventually(t, "the old operator to go", func() error {
		running := e2e.OperatorPods(t)
		return e2e.Same(true, len(running) == 1 && running[0].Spec.Containers[0].Image != operator)
	})
	blue.Berth(t, "backup", "--name", "new")
	blue.Reconcile(t, 3)
	e2e.AwaitStore(t, "default", "Ready=True/Available")
	e2e.Eventually(t, "the tenants to lose their users in etcd", func() error {
		users, err := root.UserList(t.Context())
		if err != nil {
			return err
		}
		return e2e.Same([]string{"root"}, users.Users)
	})
	e2e.Must(t, e2e.Same(1, len(blue.Pods(t))))
	e2e.Must(t, e2e.Mentions(strings.Join(blue.Pods(t)[0].Spec.Containers[0].Command, " "), "--etcd-servers=https://store-"+blue.Status.ID))
	awaitPool(t, pool)
	blue.AwaitOutput(t, "said-by-survivor", "logs", "survivor")
	// Whatever the first passes have set off needs time to show.
	time.Sleep(20 * time.Second)
	writes.finish(t)
	now := e2e.Get(t, blue.DeepCopy())
	e2e.Must(t, errors.Join(e2e.Same(pods, podsOf(t, blue)), e2e.Same(process, kubelet()), e2e.Same(address, now.Status.Endpoint)))
	e2e.Must(t, e2e.HasCondition(now.Status.Conditions, "Stalled=False/NotStalled"))
	// Only this release sets that condition, so the states below include its own.
	blue.AwaitCondition(t, "ControllersActive=True/Available")
	for _, state := range blue.States()[seen:] {
		e2e.Must(t, e2e.HasCondition(state.Status.Conditions, "Ready=True/Provisioned"))
	}

	green.moveOn(t)

	t.Log("the release's backup is restored, and its kubeconfig and node go on")
	e2e.Must(t, e2e.Write(t, config, "later", "new"))
	blue.Berth(t, "restore", "--from", "old", "--yes")
	e2e.Must(t, errors.Join(e2e.Holds(t, config, "kept", "old"), e2e.Refused(e2e.Holds(t, config, "later", "new"), "not found")))
	runPod(t, blue, "restored")
	e2e.Must(t, e2e.Same(process, kubelet()))

	t.Log("the release's agent leaves and joins on the new operator's word")
	blue.Kubectl(t, "delete", "pods", "--all", "--now")
	e2e.Patch(t, pool, `{"spec": {"replicas": 0}}`)
	e2e.Eventually(t, "the host to be released", func() error { return e2e.Same(nil, y.Host(t, "a1").Status.Claim) })
	e2e.Patch(t, pool, `{"spec": {"replicas": 1}}`)
	awaitPool(t, pool)
	process = kubelet()

	t.Log("the new agent takes up the release's state, and leaves the node alone")
	current, err := os.ReadFile(e2e.Sandbox.Tool("berth"))
	e2e.Must(t, err)
	replaceAgent(t, y, current)
	runPod(t, blue, "rejoined")
	y.AwaitHost(t, "a1", v1alpha1.HostJoined, "Ready=True/Joined")
	e2e.Must(t, e2e.Same(process, kubelet()))
}

// replaceAgent does what docs/tasks/hosts.md says, and waits until the new process has renewed the host's Lease.
func replaceAgent(t *testing.T, y *e2e.Yard, binary []byte) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", e2e.TestAddress+":0")
	e2e.Must(t, err)
	serve := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(binary) })
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: serve}}
	server.Start()
	defer server.Close()
	y.Shell(t, "a1", "cd /usr/local/bin; busybox wget -q -O berth.new "+server.URL+"; chmod +x berth.new; mv berth.new berth; systemctl restart berth-agent")

	lease := &coordinationv1.Lease{ObjectMeta: e2e.Named(y.Namespace, agentprotocol.Name(y.Host(t, "a1").Status.ID))}
	restarted := time.Now()
	e2e.Eventually(t, "the new agent's report", func() error { return e2e.Same(true, e2e.Get(t, lease).Spec.RenewTime.After(restarted)) })
}

func awaitPool(t *testing.T, pool *v1alpha1.NodePool) {
	t.Helper()
	e2e.Eventually(t, "the pool", func() error {
		now := e2e.Get(t, &v1alpha1.NodePool{ObjectMeta: e2e.Named(pool.Namespace, pool.Name)})
		return errors.Join(e2e.Same(now.Generation, now.Status.ObservedGeneration), e2e.HasCondition(now.Status.Conditions, "Ready=True/Available", "1 of 1"))
	})
}

// runPod reads the pod's log, which also proves the tunnel.
func runPod(t *testing.T, c *e2e.Cluster, name string) {
	t.Helper()
	c.AwaitOutput(t, "created", "run", name, "--image", sandbox.BusyboxImage, "--command", "--", "sh", "-c", "echo said-by-"+name+"; sleep 9999")
	c.AwaitOutput(t, "said-by-"+name, "logs", name, "--request-timeout=5s")
}

// podsOf maps the tenant's tunnel servers, and the pods inside it, to their restarts.
func podsOf(t *testing.T, c *e2e.Cluster) map[string]int32 {
	inside, err := c.API.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{})
	e2e.Must(t, err)
	restarts := map[string]int32{}
	tunnel := c.Labels()
	tunnel["app.kubernetes.io/component"] = "tunnel"
	for _, pod := range append(inside.Items, e2e.Pods(t, c.Namespace, tunnel)...) {
		restarts[fmt.Sprint(pod.Name, " ", pod.UID, " ", pod.DeletionTimestamp)] = e2e.Restarts([]corev1.Pod{pod})
	}
	return restarts
}
