//go:build e2e

package workers_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/cert"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// guardedOperator is a chart as operators publish them: a CRD, a webhook whose caBundle is still to be filled, and an object that it guards.
const guardedOperator = `
{apiVersion: example.com/v1, kind: Guarded, metadata: {name: first}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: guard.example.com
    clientConfig: {service: {namespace: default, name: guard}, caBundle: Cg==}
    rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [guardeds], operations: [CREATE]}]
    sideEffects: None
    admissionReviewVersions: [v1]
---
{apiVersion: v1, kind: Secret, metadata: {name: guard}, stringData: {tls.crt: %q, tls.key: %q}}
---
{apiVersion: v1, kind: Service, metadata: {name: guard}, spec: {selector: {app: guard}, ports: [{port: 443, targetPort: 8443}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: guard}
spec:
  selector: {matchLabels: {app: guard}}
  template:
    metadata: {labels: {app: guard}}
    spec:
      containers: [{name: guard, image: %s, args: [serve], volumeMounts: [{name: tls, mountPath: /tls}]}]
      volumes: [{name: tls, secret: {secretName: guard}}]
`

// largeDefinition returns a CRD with so many documented fields, as a CNI's has.
func largeDefinition(kind string, fields int) string {
	text := fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object}
`, kind, strings.ToLower(kind))
	var more strings.Builder
	for i := range fields {
		fmt.Fprintf(&more, "            field%d:\n              type: string\n              description: %s%s\n", i,
			strings.Repeat("It is explained. ", 17), rand.String(8))
	}
	return text + more.String()
}

func TestManifestsAsPublished(t *testing.T) {
	namespace := e2e.Namespace(t, "published")
	certificate, key, err := cert.GenerateSelfSignedCertKey("guard.default.svc", nil, nil)
	e2e.Must(t, err)
	operator := fmt.Sprintf(guardedOperator, certificate, key, sandbox.WorkloadImage) + largeDefinition("Guarded", 0)
	source := &corev1.ConfigMap{ObjectMeta: e2e.Named(namespace, "addons"), Data: map[string]string{"operator.yaml": operator}}
	e2e.Must(t, e2e.Management.Create(t.Context(), source))
	c := e2e.Create(t, namespace, "blue", e2e.ForWorkers, func(s *v1alpha1.TenantClusterSpec) {
		s.Addons.Manifests = []v1alpha1.ManifestSource{{ConfigMapName: source.Name}}
		s.Addons.CoreDNS.Replicas = 1
		s.Addons.CoreDNS.Resources = &corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("99Mi")}}
		s.Audit.Policy = "{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata, users: [berth-operator]}]}"
	}).Enter(t)

	t.Log("a guarded object waits for a node, and its webhook for a controller")
	c.AwaitPhase(t, v1alpha1.TenantReady, "AddonsReady=False/NoNodes", "Waiting for a node", "Guarded first")
	c.Join(t, e2e.Worker(t, "published", project.DefaultKubernetesVersion))
	c.AwaitCondition(t, "AddonsReady=False/WebhookUnavailable", "certificate")
	filled := base64.StdEncoding.EncodeToString(certificate)
	c.Kubectl(t, "patch", "validatingwebhookconfiguration", "guard", "--type=json",
		"-p", `[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": "`+filled+`"}]`)
	c.AwaitPhase(t, v1alpha1.TenantReady, "AddonsReady=True/Available")
	c.Kubectl(t, "get", "guarded", "first")
	c.AwaitOutput(t, "1 1 99Mi", "get", "-n", "kube-system", "deployment", "coredns",
		"-o", "jsonpath={.spec.replicas} {.status.availableReplicas} {..resources.limits.memory}")

	t.Log("each text of a Job runs once")
	for i, ttl := range []string{"", "", "ttlSecondsAfterFinished: 0,"} {
		job := fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {%s template: {spec: {restartPolicy: Never,
  containers: [{name: a, image: %s, command: [echo, run-%d]}]}}}}`, ttl, sandbox.BusyboxImage, i)
		e2e.Patch(t, source, `{"data": {"job.yaml": %q}}`, job)
		if ttl == "" {
			c.AwaitOutput(t, fmt.Sprint("run-", i), "logs", "job/once")
		}
	}
	e2e.Eventually(t, "the Job to go", func() error { return e2e.Same("", c.Kubectl(t, "get", "jobs", "-o", "name")) })

	t.Log("3.5 MB of CRDs load plain, and as much again gzipped")
	sources := []v1alpha1.ManifestSource{{ConfigMapName: source.Name}}
	add := func(name string, content []byte) {
		e2e.Must(t, e2e.Management.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: e2e.Named(namespace, name), BinaryData: map[string][]byte{name: content}}))
		sources = append(sources, v1alpha1.ManifestSource{ConfigMapName: name})
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	for i := range 4 {
		plain := largeDefinition(fmt.Sprint("Plain", i), 2400)
		add(fmt.Sprint("plain-", i), []byte(plain))
		_, err := io.WriteString(packer, largeDefinition(fmt.Sprint("Packed", i), 2400))
		e2e.Must(t, errors.Join(err, e2e.Same(true, 4*len(plain) > 3_500_000)))
	}
	for i := range 83 {
		fmt.Fprintf(packer, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: filler-%d}}\n", i)
	}
	e2e.Must(t, packer.Close())
	add("packed", packed.Bytes())
	list, err := json.Marshal(sources)
	e2e.Must(t, err)
	c.Edit(t, `{"addons": {"manifests": %s}}`, list)
	c.AwaitPhase(t, v1alpha1.TenantReady, "AddonsReady=True/Available", "manifests: 98")
	c.Kubectl(t, "get", "plain3s,packed3s")

	t.Log("left alone, they cost no request")
	e2e.Eventually(t, "ten quiet seconds", func() error {
		since := time.Now()
		time.Sleep(10 * time.Second)
		c.Reconcile(t, 3)
		for _, event := range auditEvents(t, c, since) {
			// The operator's checks of the tenant's health go on.
			if strings.Contains(event.RequestURI, "filler") || strings.Contains(event.RequestURI, "example.com") || strings.Contains(event.RequestURI, "/jobs/") {
				return fmt.Errorf("the operator asked: %s %s", event.Verb, event.RequestURI)
			}
		}
		return nil
	})
	e2e.Must(t, errors.Join(e2e.Same("", c.Kubectl(t, "get", "jobs", "-o", "name")),
		e2e.Same(filled, c.Kubectl(t, "get", "validatingwebhookconfiguration", "guard", "-o", "jsonpath={..caBundle}"))))
}
