//go:build e2e

package workers_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func systemConfigMap(t *testing.T, c *e2e.Cluster, name string) map[string]string {
	t.Helper()
	configMap, err := c.API.CoreV1().ConfigMaps("kube-system").Get(t.Context(), name, metav1.GetOptions{})
	e2e.Must(t, err)
	return configMap.Data
}

func publishedConfiguration(t *testing.T, c *e2e.Cluster) {
	fields := func(text string) []string {
		var document map[string]any
		e2e.Must(t, yaml.Unmarshal([]byte(text), &document))
		return slices.Sorted(maps.Keys(document))
	}
	e2e.Must(t, e2e.Same([]string{
		"apiVersion", "authentication", "authorization", "cgroupDriver", "clusterDNS", "clusterDomain", "kind", "podPidsLimit", "rotateCertificates",
		"serverTLSBootstrap", "staticPodPath",
	}, fields(systemConfigMap(t, c, "kubelet-config")["kubelet"])))
	e2e.Must(t, e2e.Same([]string{"apiVersion", "clientConnection", "clusterCIDR", "conntrack", "kind", "oomScoreAdj"},
		fields(systemConfigMap(t, c, "kube-proxy")["config.conf"])))
	e2e.Must(t, e2e.Mentions(c.Kubectl(t, "get", "--raw", "/api/v1/nodes/w1/proxy/configz"), `"podPidsLimit":4321`))
}

func corefile(t *testing.T, c *e2e.Cluster) {
	c.Edit(t, `{"addons": {"coreDNS": {"extraCorefile": %q}}}`, "corp.example:53 {\n  mistyped\n}\n")
	c.AwaitCondition(t, "AddonsRunning=False/UnavailablePods", "Deployment kube-system/coredns does not run", "container coredns exited")

	c.Edit(t, `{"addons": {"coreDNS": {"extraCorefile": %q}}}`, "corp.example:53 {\r\n  hosts {\r\n    192.0.2.7 db.corp.example\r\n  }\r\n}\r\n")
	c.AwaitSettled(t)
	c.Kubectl(t, "rollout", "status", "-n", "kube-system", "deployment/coredns", "--timeout=3m")
	c.AwaitCondition(t, "AddonsRunning=True/Available")
	c.AwaitOutput(t, "192.0.2.7", inPod(c.WebPods(t)[0], "lookup", "db.corp.example.")...)
}

func drift(t *testing.T, c *e2e.Cluster) {
	before := systemConfigMap(t, c, "coredns")
	e2e.Must(t, e2e.Mentions(before["Corefile"], "corp.example"))
	c.Kubectl(t, "patch", "-n", "kube-system", "configmap", "coredns", "--type=merge", "-p", `{"data": {"Corefile": "edited"}}`)
	e2e.Eventually(t, "the Corefile", func() error { return e2e.Same(before, systemConfigMap(t, c, "coredns")) })

	for _, object := range [][]string{{"clusterrolebinding", "berth:node-bootstrap"}, {"endpointslice", "kubernetes"},
		{"-n", "kube-system", "service", "kube-dns"}} {
		c.Kubectl(t, append([]string{"delete", "--wait=false"}, object...)...)
		c.AwaitOutput(t, object[len(object)-1], append([]string{"get"}, object...)...)
	}
	c.Kubectl(t, "label", "-n", "kube-system", "configmap", "kubelet-config", "berth.dev/set-")
	c.AwaitOutput(t, "kubelet-config", "get", "configmaps", "-n", "kube-system", "-l", "berth.dev/set")
}

const (
	widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: first, namespace: extras}\n"
	extras = `---
# Only a comment.
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: listed, namespace: extras}, data: {cost: "$5 {{ as typed }}"}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: extras}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: respelled, namespace: extras}
spec: {limits: [{type: Container, max: {cpu: 0.5}}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
)

func manifests(t *testing.T, c *e2e.Cluster) {
	source := &corev1.ConfigMap{ObjectMeta: e2e.Named(c.Namespace, "extras")}
	secret := &corev1.Secret{ObjectMeta: e2e.Named(c.Namespace, "private"), StringData: map[string]string{
		"s.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "from-secret"}}`,
	}}
	c.Edit(t, `{"addons": {"manifests": [{"configMapName": "extras"}, {"secretName": "private"}]}}`)
	c.AwaitPhase(t, v1alpha1.TenantDegraded, "AddonsReady=False/ManifestFailed", "ConfigMap workers/extras does not exist")

	source.Data = map[string]string{"all.yaml": "\ufeff" + strings.ReplaceAll(widget+extras, "\n", "\r\n")}
	e2e.Must(t, errors.Join(e2e.Management.Create(t.Context(), source), e2e.Management.Create(t.Context(), secret)))
	write := func(text string) {
		e2e.Patch(t, source, `{"data": {"all.yaml": %q}}`, text)
		// Sources are read on a timer, and a change of annotation brings that forward.
		e2e.Patch(t, c.DeepCopy(), `{"metadata": {"annotations": {"example.com/poke": %q}}}`, rand.String(8))
	}
	c.AwaitPhase(t, v1alpha1.TenantReady, "AddonsReady=True/Available", "manifests: 6")
	e2e.Must(t, e2e.Same("$5 {{ as typed }}", c.Kubectl(t, "get", "-n", "extras", "configmap", "listed", "-o", "jsonpath={.data.cost}")))
	c.Kubectl(t, "get", "configmap", "from-secret")

	// Each of these also drops the widget, which must stay for as long as anything is wrong.
	for text, mentions := range map[string][]string{
		"a: [unclosed": {"ConfigMap extras, key all.yaml, document 5", "not valid YAML"},
		"{apiVersion: v1, kind: Service, metadata: {name: portless}}":     {"document 5 (Service portless) is refused", "spec.ports"},
		"{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g}}": {"document 5", "no such kind"},
	} {
		write(extras + "---\n" + text)
		c.AwaitPhase(t, v1alpha1.TenantDegraded, "AddonsReady=False/ManifestFailed", mentions...)
		e2e.Must(t, e2e.HasCondition(c.Status.Conditions, "Ready=True/Provisioned"))
		c.Kubectl(t, "get", "-n", "extras", "widget", "first")
	}
	write(extras)
	c.AwaitPhase(t, v1alpha1.TenantReady, "AddonsReady=True/Available", "manifests: 5")
	e2e.Must(t, e2e.Same("", c.Kubectl(t, "get", "-n", "extras", "widgets", "-o", "name")))
}

func converged(t *testing.T, c *e2e.Cluster) {
	c.AwaitSettled(t)
	since := time.Now().Truncate(time.Second).Add(2 * time.Second)
	time.Sleep(time.Until(since))
	e2e.Gate(t, func(write e2e.OperatorWrite) bool {
		t.Errorf("the operator wrote to the management cluster: %s", write.What)
		return true
	})
	c.Reconcile(t, 50)
	for _, event := range auditEvents(t, c, since) {
		if event.User.Username == "berth-operator" && event.UserAgent == "berth" && !slices.Contains([]string{"get", "list", "watch"}, event.Verb) {
			t.Errorf("the operator wrote to the tenant: %s %s", event.Verb, event.RequestURI)
		}
	}
}

func addonsOff(t *testing.T, c *e2e.Cluster) {
	c.Edit(t, `{"addons": {"coreDNS": {"enabled": false}, "kubeProxy": {"enabled": false}, "konnectivity": {"enabled": false}, "manifests": null}, `+
		`"controlPlane": {"replicas": 1}}`)
	c.AwaitSettled(t)
	e2e.Must(t, e2e.HasCondition(c.Status.Conditions, "TunnelReady=False/Disabled"))
	e2e.Must(t, e2e.Same("", c.Kubectl(t, "get", "-n", "kube-system", "deployments,daemonsets,services", "-o", "name")))
	e2e.Must(t, e2e.Same("", c.Kubectl(t, "get", "configmap", "from-secret", "--ignore-not-found")))
	e2e.Must(t, e2e.HasCondition(c.Status.Conditions, "AddonsReady=True/Available", "CustomResourceDefinition/widgets.example.com, Namespace/extras"))
	e2e.Must(t, e2e.Same(2, len(strings.Fields(e2e.Kubectl(t, "get", "-n", c.Namespace, "deployments,services", "-o", "name")))))
}
