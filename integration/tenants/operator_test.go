//go:build e2e

package tenants_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/project"
)

// awaitQuiet waits until earlier tests' tenants are gone, so that every write is this test's.
func awaitQuiet(t *testing.T) {
	t.Helper()
	e2e.AwaitNoTenants(t)
	e2e.Eventually(t, "the store's count", func() error {
		return e2e.Same([]int32{0, 0}, usage(e2e.AwaitStore(t, "default", "Ready=True/Available")))
	})
}

func TestOperatorProcess(t *testing.T) {
	e2e.Must(t, e2e.Same("ok\n", e2e.OperatorPage(t, "/healthz")))
	e2e.Must(t, e2e.Same("ok\n", e2e.OperatorPage(t, "/readyz")))
	e2e.Must(t, e2e.Mentions(e2e.OperatorPage(t, "/version"), project.Build().Version))
	e2e.Must(t, e2e.Mentions(e2e.OperatorPage(t, "/metrics"), "berth_resource_duration_seconds", "controller_runtime_reconcile_total"))

	pods := e2e.OperatorPods(t)
	e2e.Must(t, e2e.Same(0, e2e.Restarts(pods)))
	e2e.Must(t, e2e.Mentions(*e2e.Get(t, &coordinationv1.Lease{ObjectMeta: e2e.Named(e2e.System, "berth")}).Spec.HolderIdentity, pods[0].Name))
	log := e2e.Kubectl(t, "logs", "-n", e2e.System, pods[0].Name)
	e2e.Must(t, e2e.Mentions(log, `"message":"starting"`))
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "PRIVATE KEY") || strings.Contains(line, `cannot list resource`) {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestConvergedPassWritesNothing(t *testing.T) {
	awaitQuiet(t)
	namespace := e2e.Namespace(t, "converged")
	e2e.Kubectl(t, "create", "configmap", "audit", "-n", namespace, "--from-literal",
		`policy.yaml={"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [{"level": "Metadata", "users": `+
			`["berth-operator"]}]}`)
	e2e.Kubectl(t, "create", "secret", "generic", "extra", "-n", namespace, "--from-literal",
		`all.yaml={"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "extra"}}`)
	tenant := e2e.Follow(t, namespace, "everything")
	e2e.Kubectl(t, "apply", "-n", namespace, "-f", "testdata/everything.yaml")
	t.Cleanup(func() {
		_, err := e2e.Sandbox.Kubectl(context.Background(), "", "patch", "tc", tenant.Name, "-n", namespace, "--type=merge",
			"-p", `{"spec": {"deletionProtection": false, "deletionPolicy": "Purge"}}`)
		e2e.Must(t, err)
	})
	tenant.AwaitCondition(t, "EndpointAvailable=False/NoExternalEndpoint")
	service := tenant.Service(t)
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: e2e.Sandbox.LoadBalancerIP(9)}}
	e2e.Must(t, errors.Join(e2e.Sandbox.SetName("everything.example.com", e2e.Sandbox.LoadBalancerIP(9)), e2e.Management.Status().Update(t.Context(), service)))
	tenant.AwaitSettled(t)
	tenant.AwaitCondition(t, "EndpointReachable=True/Available")
	tenant.AwaitEvents(t, "Normal Provisioned")

	root := e2e.DialStore(t, "default")
	authBefore, err := root.AuthStatus(t.Context())
	e2e.Must(t, err)
	since := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(since))
	writes := make(chan string, 1000)
	e2e.Gate(t, func(write e2e.OperatorWrite) bool { writes <- write.What; return true })

	tenant.Reconcile(t, 50)
	// A new process has nothing in memory to go by.
	e2e.Must(t, e2e.Management.Delete(t.Context(), &e2e.OperatorPods(t)[0]))
	e2e.Eventually(t, "the new operator", func() error { return e2e.Mentions(e2e.OperatorPage(t, "/metrics"), `resource="addons"`) })
	tenant.Reconcile(t, 5)

	for len(writes) > 0 {
		t.Errorf("the operator wrote to the management cluster: %s", <-writes)
	}
	authAfter, err := root.AuthStatus(t.Context())
	e2e.Must(t, errors.Join(err, e2e.Same(authBefore.AuthRevision, authAfter.AuthRevision)))
	e2e.Eventually(t, "the operator in the tenant's audit log", func() error {
		var verbs []string
		for _, pod := range tenant.Pods(t) {
			for line := range strings.Lines(e2e.Kubectl(t, "logs", "-n", namespace, pod.Name, "--since-time", since.Format(time.RFC3339))) {
				var event struct{ Verb string }
				if json.Unmarshal([]byte(line), &event) == nil && !slices.Contains([]string{"list", "watch"}, event.Verb) {
					verbs = append(verbs, event.Verb)
				}
			}
		}
		return e2e.Same([]string{"get"}, slices.Compact(verbs))
	})
}

// TestStopBetweenAnyTwoWrites gives each operator process one write, refuses
// all its others, and replaces it, through a whole creation and deletion.
func TestStopBetweenAnyTwoWrites(t *testing.T) {
	awaitQuiet(t)
	namespace := e2e.Namespace(t, "stops")

	var mutex sync.Mutex
	var writes []string
	spent, stopping := map[string]bool{}, sync.WaitGroup{}
	t.Cleanup(stopping.Wait)
	e2e.Gate(t, func(write e2e.OperatorWrite) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if spent[write.Pod] {
			return false
		}
		spent[write.Pod], writes = true, append(writes, write.What)
		stopping.Go(func() {
			if err := e2e.Management.Delete(context.Background(), &corev1.Pod{ObjectMeta: e2e.Named(e2e.System, write.Pod)}); err != nil {
				t.Error(err)
			}
		})
		return true
	})

	tenant := e2e.Create(t, namespace, "blue").AwaitReady(t)
	e2e.Must(t, e2e.Write(t, tenant.Config(t), "first", "try"))
	e2e.Must(t, e2e.Same([]string{"Created v1.34.3", "Creating v1.34.3"}, tenant.History()))
	e2e.Must(t, e2e.Same(1, len(strings.Fields(e2e.Kubectl(t, "get", "replicasets", "-n", namespace, "-o", "name")))))
	users, err := e2e.DialStore(t, "default").UserList(t.Context())
	e2e.Must(t, errors.Join(err, e2e.Same([]string{"root"}, users.Users)))

	tenant.Delete(t)
	awaitNothingLeft(t, tenant)

	mutex.Lock()
	defer mutex.Unlock()
	t.Logf("%d processes made one write each:\n%s", len(writes), strings.Join(writes, "\n"))
	for _, resource := range []string{"deployments", "networkpolicies"} {
		made := slices.DeleteFunc(slices.Clone(writes), func(w string) bool { return !strings.HasPrefix(w, "CREATE "+resource) })
		e2e.Must(t, e2e.Same(1, len(made)))
	}
}
