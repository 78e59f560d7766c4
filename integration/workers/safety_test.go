//go:build e2e

package workers_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

const restrictedByDefault = `
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: PodSecurity
    configuration:
      apiVersion: pod-security.admission.config.k8s.io/v1
      kind: PodSecurityConfiguration
      defaults: {enforce: restricted}
`

// workload is a Deployment or DaemonSet that the restricted level refuses.
func workload(kind, namespace, image string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {namespace: %s, name: shop}, spec: {selector: {matchLabels: {app: shop}}, template: {
  metadata: {labels: {app: shop}}, spec: {terminationGracePeriodSeconds: 1, containers: [{name: shop, image: %q, command: [sleep, "9999"]}]}}}}`,
		kind, namespace, image)
}

func definition(kind string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]s.example.com}, spec: {
  group: example.com, scope: Cluster, names: {plural: %[2]s, kind: %[1]s},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, kind, strings.ToLower(kind)+"s")
}

// TestAddonsAndManifests follows a tenant with one worker, whose default Pod Security level is restricted.
func TestAddonsAndManifests(t *testing.T) {
	namespace := e2e.Namespace(t, "manifests")
	e2e.Kubectl(t, "create", "configmap", "admission", "-n", namespace, "--from-literal", "config.yaml="+restrictedByDefault)
	tenant := e2e.Create(t, namespace, "strict", e2e.ForWorkers, func(s *v1alpha1.TenantClusterSpec) {
		s.ControlPlane.APIServer.ExtraVolumes = []v1alpha1.Volume{{MountPath: "/admission", ConfigMapName: "admission"}}
		s.ControlPlane.APIServer.ExtraArgs = []v1alpha1.Arg{{Name: "admission-control-config-file", Value: "/admission/config.yaml"}}
	})
	host := e2e.Worker(t, "strict", project.DefaultKubernetesVersion)
	c := tenant.Enter(t)
	c.Join(t, host)
	c.AwaitCondition(t, "AddonsRunning=True/Available", "3 workloads")
	e2e.Must(t, e2e.Same("1 1", c.Kubectl(t, "get", "-n", "kube-system", "daemonsets", "-o", "jsonpath={.items[*].status.numberAvailable}")))

	source := &corev1.ConfigMap{ObjectMeta: e2e.Named(namespace, "extras")}
	e2e.Must(t, e2e.Management.Create(t.Context(), source))
	write := func(t *testing.T, documents ...string) {
		c.SkipPast()
		e2e.Patch(t, source, `{"data": {"all.yaml": %q}}`, strings.Join(documents, "\n---\n"))
		e2e.Patch(t, c.DeepCopy(), `{"metadata": {"annotations": {"example.com/poke": %q}}}`, rand.String(8))
	}
	c.Edit(t, `{"addons": {"manifests": [{"configMapName": "extras"}]}}`)
	c.AwaitCondition(t, "AddonsReady=False/ManifestFailed", "ConfigMap extras is empty")

	t.Run("workloads that do not run", func(t *testing.T) {
		write(t, workload("DaemonSet", "default", sandbox.BusyboxImage))
		c.AwaitCondition(t, "AddonsRunning=False/UnavailablePods", "DaemonSet default/shop does not run", "violates PodSecurity")
		// No registry listens on the node's own loopback.
		write(t, workload("Deployment", "kube-system", "localhost:1/absent:v1"))
		c.AwaitCondition(t, "AddonsRunning=False/UnavailablePods", "Deployment kube-system/shop does not run", "cannot pull image localhost:1/absent:v1")
		write(t, workload("Deployment", "kube-system", sandbox.BusyboxImage))
		c.AwaitCondition(t, "AddonsRunning=True/Available", "4 workloads")
	})

	t.Run("definitions and their objects stay", func(t *testing.T) {
		c.Apply(t, "---\n%s", definition("Found"))
		write(t, definition("Found"), definition("Made"))
		c.AwaitCondition(t, "AddonsReady=True/Available", "manifests: 2")
		c.Kubectl(t, "wait", "--for=condition=Established", "crd", "--all")
		c.Apply(t, "---\n{apiVersion: example.com/v1, kind: Found, metadata: {name: a}}\n---\n{apiVersion: example.com/v1, kind: Made, metadata: {name: a}}")

		write(t)
		c.AwaitCondition(t, "AddonsReady=False/ManifestFailed", "ConfigMap extras, key all.yaml is empty", "Nothing is pruned")
		c.Edit(t, `{"addons": {"manifests": null}}`)
		c.AwaitCondition(t, "AddonsReady=True/Available", "Kept, since data may go with them: CustomResourceDefinition/mades.example.com.")
		c.Kubectl(t, "get", "founds/a", "mades/a")

		c.Edit(t, `{"addons": {"allowPrune": ["CustomResourceDefinition/mades.example.com", "CustomResourceDefinition/founds.example.com"]}}`)
		c.AwaitSettled(t)
		e2e.Eventually(t, "the named definition to go", func() error {
			return e2e.Same("", c.Kubectl(t, "get", "crd", "mades.example.com", "--ignore-not-found"))
		})
		c.Kubectl(t, "get", "founds/a")
	})
}
