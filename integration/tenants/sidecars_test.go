//go:build e2e

package tenants_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

const kmsImage = "localhost/kms:sandbox"

const sidecarTenant = `
apiVersion: berth.dev/v1alpha1
kind: TenantCluster
metadata: {name: blue, namespace: %s}
spec:
  version: %s
  endpoint: {labels: {example.com/team: blue}}
  encryption: {kmsSocket: /shared/kms.sock}
  audit:
    toFile: true
    policy: "{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata, namespaces: [default]}]}"
  controlPlane:
    podLabels: {example.com/team: blue}
    podAnnotations: {prometheus.io/scrape: "false"}
    sidecars:
      - name: kms
        image: %s
        args: [/shared/kms.sock]
        env: [{name: PASSPHRASE, valueFrom: {secretKeyRef: {name: vault, key: passphrase}}}]
      - name: shipper
        image: %s
        command: [sh, -c, "trap exit TERM; tail -F /shared/audit.log & wait"]
`

func loadPlugin(ctx context.Context, box *sandbox.Sandbox) error {
	plugin, err := program.Tool(ctx, "kms")
	if err != nil {
		return err
	}
	return box.Management().LoadImage(ctx, image.Spec{Reference: kmsImage, Entrypoint: []string{"/kms"}, Files: map[string]string{"/kms": plugin}})
}

// TestSidecars runs a KMS plugin and a shipper of the audit log, in a namespace that admits only restricted pods.
func TestSidecars(t *testing.T) {
	namespace := e2e.Namespace(t, "sidecars")
	e2e.Kubectl(t, "create", "secret", "generic", "vault", "-n", namespace, "--from-literal", "passphrase=simulated")
	tenant := e2e.Follow(t, namespace, "blue")
	e2e.Apply(t, sidecarTenant, namespace, project.DefaultKubernetesVersion, kmsImage, sandbox.BusyboxImage)
	tenant.AwaitPhase(t, v1alpha1.TenantPending, "WithinPolicy=False/PolicyViolated", kmsImage, "allowedSidecarImages")
	e2e.Allow(t, namespace, kmsImage, "docker.io/library/busybox:*")
	config := tenant.AwaitReady(t).Config(t)
	e2e.Must(t, e2e.Write(t, config, "before", "the backup"))

	t.Log("the plugin guards Secrets, and the shipper gets the log")
	guarded := func(name string) error {
		stored, err := e2e.DialStore(t, tenant.Status.DataStore.Name).Get(t.Context(), e2e.Get(t, tenant.DeepCopy()).Status.DataStore.Prefix+"/secrets/default/"+name)
		e2e.Must(t, err)
		return e2e.Mentions(string(stored.Kvs[0].Value), "k8s:enc:kms:v2:")
	}
	pod := tenant.Pods(t)[0]
	e2e.Must(t, errors.Join(guarded("before"), e2e.Same("blue", pod.Labels["example.com/team"]), e2e.Same("false", pod.Annotations["prometheus.io/scrape"])))
	e2e.Eventually(t, "the audit log", func() error {
		return e2e.Mentions(e2e.Kubectl(t, "logs", "-n", namespace, pod.Name, "-c", "shipper"), "/namespaces/default/secrets/before")
	})
	e2e.Must(t, e2e.Same("", e2e.Kubectl(t, "exec", "-n", namespace, pod.Name, "-c", "shipper", "--", "find", "/", "-xdev", "-name", "*.key")))

	t.Log("a label of the Service is taken back")
	e2e.Must(t, e2e.Same("blue", tenant.Service(t).Labels["example.com/team"]))
	tenant.Edit(t, `{"endpoint": {"labels": null}}`)
	e2e.Eventually(t, "the label to go", func() error { return e2e.Same("", tenant.Service(t).Labels["example.com/team"]) })

	t.Log("its Secrets survive a restore, which moves them, and open in a tenant without the plugin")
	destination, err := json.Marshal(e2e.StartS3(t).Destination(t, namespace))
	e2e.Must(t, err)
	tenant.Edit(t, `{"backup": {"destination": %s}}`, destination)
	tenant.AwaitSettled(t)
	tenant.Berth(t, "backup", "--name", "guarded")
	tenant.Berth(t, "restore", "--from", "guarded", "--yes")
	e2e.Must(t, errors.Join(e2e.Holds(t, config, "before", "the backup"), e2e.Write(t, config, "after", "it"), guarded("after")))
	plain := e2e.Create(t, namespace, "plain").AwaitReady(t)
	plain.Berth(t, "restore", "--from", "guarded", "--yes", "--from-id", tenant.Status.ID)
	e2e.Must(t, e2e.Holds(t, plain.Config(t), "before", "the backup"))

	t.Log("the plugin cannot be dropped, and no sidecar gets Berth's keys")
	tenant.Edit(t, `{"encryption": null}`)
	tenant.AwaitCondition(t, "Stalled=True/ValidationFailed", "can be read only with the plugin")
	tenant.Edit(t, `{"encryption": {"kmsSocket": "/shared/kms.sock"}, "controlPlane": {"sidecars": [
		{"name": "kms", "image": %q, "extraVolumes": [{"mountPath": "/keys", "secretName": %q}]}]}}`, kmsImage, plain.Status.KubeconfigSecretName)
	tenant.AwaitCondition(t, "Stalled=True/ValidationFailed", "no sidecar may read")
	e2e.Must(t, e2e.Holds(t, config, "after", "it"))
}
