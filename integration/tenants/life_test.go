//go:build e2e

package tenants_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// TestLife follows one tenant from "berth create" to "berth delete". Its steps build on each other.
func TestLife(t *testing.T) {
	namespace := e2e.Namespace(t, "life")
	tenant := e2e.Follow(t, namespace, "blue")
	e2e.AwaitStore(t, "default", "Ready=True/Available")
	e2e.Must(t, e2e.Mentions(e2e.Berth(t, "check"), "default"))

	for _, step := range []struct {
		name string
		run  func(*testing.T, *e2e.Tenant)
	}{
		{"first start", firstStart},
		{"commands", commands},
		{"a killed container", killedContainer},
		{"bad edits", badEdits},
		{"a new host", newHost},
		{"scaling", scaling},
		{"drift", drift},
		{"pause", pause},
		{"deletion", deletion},
	} {
		if !t.Run(step.name, func(t *testing.T) { tenant.SkipPast(); step.run(t, tenant) }) {
			t.FailNow()
		}
	}
}

func firstStart(t *testing.T, tenant *e2e.Tenant) {
	e2e.Berth(t, "create", tenant.Name, "-n", tenant.Namespace, "--version", "1.34.3")
	tenant.AwaitPhase(t, v1alpha1.TenantProvisioning, "Ready=False/Provisioning", "2 of ", " completed: ")
	e2e.Must(t, e2e.Write(t, tenant.AwaitReady(t).Config(t), "first", "kept"))

	for _, want := range []string{
		"DataStoreReady=True/Available", "CertificatesReady=True/Available", "ControlPlaneAvailable=True/Available",
		"EndpointAvailable=True/Available", "KubeconfigReady=True/Available", "EndpointReachable=True/Available",
		"Joinable=True/NodeAddress", "Degraded=False/Functional", "Reconciling=False/Reconciled", "Stalled=False/NotStalled", "Paused=False/NotPaused",
	} {
		e2e.Must(t, e2e.HasCondition(tenant.Status.Conditions, want))
	}
	e2e.Must(t, e2e.Same([]string{"Created v1.34.3", "Creating v1.34.3"}, tenant.History()))
	e2e.Must(t, e2e.Same("v1.34.3", tenant.Status.Version))
	e2e.Must(t, e2e.Same([]v1alpha1.TenantPhase{"Provisioning", "Ready"}, tenant.Phases()))
	tenant.AwaitEvents(t, "Normal Provisioned")

	deployment := e2e.Get(t, &appsv1.Deployment{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Service(t).Name)})
	if restarts := e2e.Restarts(tenant.Pods(t)); restarts != 0 || deployment.Generation != 1 {
		t.Errorf("the pods did not start exactly once: %d restarts, Deployment generation %d", restarts, deployment.Generation)
	}
}

func commands(t *testing.T, tenant *e2e.Tenant) {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	e2e.Must(t, os.WriteFile(file, []byte(e2e.Berth(t, "kubeconfig", tenant.Name, "-n", tenant.Namespace)), 0o600))
	e2e.Kubectl(t, "--kubeconfig", file, "create", "deployment", "web", "--image", "example.com/web")
	// The pod shows that the controller manager works, and its reason that the scheduler does.
	e2e.Eventually(t, "the controllers", func() error {
		return e2e.Mentions(e2e.Kubectl(t, "--kubeconfig", file, "get", "pods", "-o", "yaml"), "Unschedulable")
	})
	e2e.Kubectl(t, "--kubeconfig", file, "delete", "deployment", "web")

	e2e.Must(t, e2e.Mentions(e2e.Berth(t, "get", "-A"), "life", "blue", "Ready", "v1.34.3"))
	e2e.Must(t, e2e.Mentions(e2e.Berth(t, "describe", tenant.Name, "-n", tenant.Namespace), "KubeconfigReady", "Creating", "Created", "Normal", tenant.Status.ID))
	e2e.Must(t, e2e.Mentions(e2e.Berth(t, "version"), project.Build().Version))
}

func killedContainer(t *testing.T, tenant *e2e.Tenant) {
	tenant.Signal(t, "kube-scheduler", syscall.SIGKILL)
	tenant.AwaitPhase(t, v1alpha1.TenantDegraded, "Degraded=True/UnavailablePods", "1 of 1", "Container kube-scheduler", "137")
	tenant.AwaitPhase(t, v1alpha1.TenantReady, "Degraded=False/Functional")
	e2e.Must(t, e2e.Holds(t, tenant.Config(t), "first", "kept"))
	tenant.AwaitEvents(t, "Normal Provisioned", "Warning UnavailablePods", "Normal Provisioned")
}

func badEdits(t *testing.T, tenant *e2e.Tenant) {
	taken := takePort(t, tenant.Namespace)
	pod, address, since := tenant.Pods(t)[0].UID, tenant.Status.Endpoint, tenant.Generation+1
	const noArgs = `{"controlPlane": {"apiServer": null, "scheduler": null}}`
	for _, c := range []struct {
		edit, undo, want string
		mentions         []string
	}{
		{`{"controlPlane": {"apiServer": {"extraArgs": [{"name": "etcd-prefix", "value": "/"}]}}}`, noArgs,
			"Stalled=True/ValidationFailed", []string{"spec.controlPlane.apiServer.extraArgs[0]", "remove it"}},
		{`{"dataStore": {"name": "other"}}`, `{"dataStore": {"name": null}}`,
			"Stalled=True/ValidationFailed", []string{"spec.dataStore.name", "there is no DataStore other"}},
		{`{"version": "v1.33.4"}`, `{"version": "v1.34.3"}`, "Stalled=True/ValidationFailed", []string{"spec.version", "cannot go back"}},
		{fmt.Sprintf(`{"endpoint": {"port": %d}}`, taken), `{"endpoint": {"port": null}}`,
			"Stalled=True/ValidationFailed", []string{"spec.endpoint.port", "already allocated"}},
		{`{"controlPlane": {"nodeSelector": {"no spaces": "x"}}}`, `{"controlPlane": {"nodeSelector": null}}`,
			"Stalled=True/ValidationFailed", []string{"nodeSelector"}},
		{`{"version": "v1.34.99"}`, `{"version": "v1.34.3"}`, "Degraded=True/UnavailablePods", []string{"cannot pull image", "v1.34.99"}},
		{`{"controlPlane": {"scheduler": {"extraArgs": [{"name": "no-such-flag"}]}}}`, noArgs,
			"Degraded=True/UnavailablePods", []string{"Container kube-scheduler exited"}},
	} {
		tenant.Edit(t, "%s", c.edit)
		tenant.AwaitPhase(t, v1alpha1.TenantDegraded, c.want, c.mentions...)
		e2e.Must(t, e2e.Holds(t, tenant.Config(t), "first", "kept"))
		tenant.Edit(t, "%s", c.undo)
		tenant.AwaitSettled(t)
	}

	// Two bad edits in a row leave pods of three templates, and undoing both lowers the replicas as well.
	tenant.Edit(t, `{"controlPlane": {"scheduler": {"extraArgs": [{"name": "no-such-flag"}]}}}`)
	tenant.AwaitPhase(t, v1alpha1.TenantDegraded, "Degraded=True/UnavailablePods", "Container kube-scheduler exited")
	tenant.Edit(t, `{"controlPlane": {"scheduler": null, "replicas": 2, "nodeSelector": {"absent": "x"}}}`)
	tenant.AwaitPhase(t, v1alpha1.TenantDegraded, "Degraded=True/UnavailablePods", "2 of 3", "cannot be scheduled")
	tenant.Edit(t, `{"controlPlane": {"replicas": 1, "nodeSelector": null}}`)
	tenant.AwaitSettled(t)

	e2e.Must(t, tenant.AlwaysServed(since))
	e2e.Must(t, e2e.Same(address, tenant.Status.Endpoint))
	e2e.Must(t, e2e.Same(pod, tenant.Pods(t)[0].UID))
}

func newHost(t *testing.T, tenant *e2e.Tenant) {
	const name = "blue.example.com"
	old, oldHost, since := tenant.Config(t), tenant.Status.Endpoint.Host, tenant.Generation+1
	e2e.Must(t, e2e.Sandbox.SetName(name, oldHost))

	tenant.Edit(t, `{"endpoint": {"host": " Blue.Example.com. "}}`)
	tenant.AwaitCondition(t, "EndpointAvailable=True/Available", name)
	e2e.Must(t, e2e.Mentions(tenant.Config(t).Host, name))
	e2e.Must(t, e2e.Holds(t, tenant.Config(t), "first", "kept"))
	e2e.Must(t, e2e.Holds(t, old, "first", "kept"))

	tenant.Edit(t, `{"endpoint": {"retiredHosts": [%q]}}`, oldHost)
	tenant.AwaitSettled(t)
	e2e.Must(t, e2e.Refused(e2e.Holds(t, old, "first", "kept"), "certificate is valid for"))
	e2e.Must(t, e2e.Holds(t, tenant.Config(t), "first", "kept"))
	e2e.Must(t, tenant.AlwaysServed(since))
}

func scaling(t *testing.T, tenant *e2e.Tenant) {
	budget, phases := &policyv1.PodDisruptionBudget{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Service(t).Name)}, tenant.Phases()
	for _, replicas := range []int32{2, 1} {
		e2e.Kubectl(t, "scale", "tc", tenant.Name, "-n", tenant.Namespace, fmt.Sprint("--replicas=", replicas))
		e2e.Get(t, tenant.TenantCluster)
		tenant.AwaitSettled(t)
		e2e.Must(t, e2e.Same(replicas, tenant.Status.ReadyReplicas))
		if replicas > 1 {
			e2e.Get(t, budget)
		}
	}
	e2e.AwaitGone(t, budget)
	e2e.Must(t, e2e.Same(phases, tenant.Phases()))
}

func pause(t *testing.T, tenant *e2e.Tenant) {
	e2e.Berth(t, "pause", tenant.Name, "-n", tenant.Namespace)
	tenant.AwaitCondition(t, "Paused=True/Paused", v1alpha1.PausedAnnotation)
	secret := &corev1.Secret{ObjectMeta: e2e.Named(tenant.Namespace, tenant.Status.KubeconfigSecretName)}
	e2e.Must(t, e2e.Management.Delete(t.Context(), secret))

	// The condition follows the generation, which shows that a pass has run since the deletion.
	tenant.Edit(t, `{"deletionProtection": true}`)
	e2e.Eventually(t, "a paused pass", func() error {
		now := e2e.Get(t, tenant.DeepCopy())
		return e2e.Same(now.Generation, meta.FindStatusCondition(now.Status.Conditions, v1alpha1.ConditionPaused).ObservedGeneration)
	})
	e2e.AwaitGone(t, secret)

	e2e.Berth(t, "resume", tenant.Name, "-n", tenant.Namespace)
	tenant.AwaitCondition(t, "Paused=False/NotPaused")
	tenant.AwaitSettled(t)
	e2e.Must(t, e2e.Holds(t, tenant.Config(t), "first", "kept"))
}

func deletion(t *testing.T, tenant *e2e.Tenant) {
	e2e.Must(t, e2e.Refused(e2e.Management.Delete(t.Context(), tenant.TenantCluster), "spec.deletionProtection"))
	e2e.Must(t, e2e.Refused(e2e.Management.Delete(t.Context(), &corev1.Namespace{ObjectMeta: e2e.Named("", tenant.Namespace)}), "blue", "protected"))

	tenant.Edit(t, `{"deletionProtection": false}`)
	e2e.Berth(t, "delete", tenant.Name, "-n", tenant.Namespace, "--purge", "--yes")
	tenant.AwaitPhase(t, v1alpha1.TenantTerminating, "Ready=False/Terminating", "pods to stop")
	e2e.Must(t, e2e.Same("Deleting v1.34.3", tenant.History()[0]))
	awaitNothingLeft(t, tenant)

	// Each change of phase but the one to Provisioning has one event.
	e2e.Eventually(t, "the last event", func() error {
		events := tenant.Events(t)
		return errors.Join(e2e.Same(len(tenant.Phases())-1, len(events)), e2e.Same("Normal Terminating", events[len(events)-1]))
	})
}

func awaitNothingLeft(t *testing.T, tenant *e2e.Tenant) {
	t.Helper()
	e2e.AwaitGone(t, tenant.DeepCopy())
	e2e.Eventually(t, "the tenant's objects to go", func() error {
		return e2e.Same("", e2e.Kubectl(t, "get", "all,secrets,networkpolicies,pdb", "-A", "-o", "name", "-l", v1alpha1.TenantIDLabel+"="+tenant.Status.ID))
	})
	e2e.Must(t, e2e.Same(e2e.Traces{}, e2e.DialStore(t, tenant.Status.DataStore.Name).Traces(t, tenant.Status.ID)))
}
