//go:build apiserver

package tenantapi

import (
	"encoding/base64"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// guard is a webhook for the test's widgets, which nothing serves.
func (r *rig) guard(caBundle string) Object {
	return fromYAML(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: %[1]s}
webhooks:
  - name: %[1]s.example.com
    clientConfig: {service: {namespace: default, name: missing}, caBundle: %[2]q}
    rules: [{apiGroups: [%[1]s.example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]
    sideEffects: None
    admissionReviewVersions: [v1]
`, r.name, caBundle)
}

func TestAPIPlaceholdersYieldToControllers(t *testing.T) {
	r := newRig(t)
	bundle := func() string {
		certificate, _, err := cert.GenerateSelfSignedCertKey("a", nil, nil)
		succeed(t, err)
		return base64.StdEncoding.EncodeToString(certificate)
	}
	secret := r.secret(`type: kubernetes.io/tls, data: {tls.crt: "", tls.key: "", own: YQ==}`)
	role := fromYAML(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: [],
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}`, r.name)
	liveBundle := func() any {
		return r.live(r.guard("")).Object["webhooks"].([]any)[0].(map[string]any)["clientConfig"].(map[string]any)["caBundle"]
	}
	set, filled := r.set(r.guard("Cg=="), secret, role), bundle()
	r.converge(set)
	patch := fmt.Appendf(nil, `[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}]`, filled)
	succeed(t, admin.Patch(t.Context(), r.guard("").Unstructured, client.RawPatch(types.JSONPatchType, patch)))
	r.edit(secret, `{"data": {"tls.crt": "Yg==", "own": "Yg=="}}`)
	r.edit(role, `{"rules": [{"nonResourceURLs": ["/a"], "verbs": ["get"]}]}`)
	r.settle()
	r.restart()
	r.converge(set)
	expect[any](t, filled, liveBundle())
	expect[any](t, map[string]any{"tls.crt": "Yg==", "tls.key": "", "own": "YQ=="}, r.live(secret).Object["data"])
	expect(t, 1, len(r.live(role).Object["rules"].([]any)))

	own := bundle()
	r.converge(r.set(r.guard(own), secret, role))
	expect[any](t, own, liveBundle())
}

func TestAPIObjectWaitsForItsWebhook(t *testing.T) {
	r := newRig(t)
	r.converge(r.set(r.widgetDefinition(), r.guard("")))
	eventually(t, func() error {
		return differs(true, apierrors.IsInternalError(admin.Create(t.Context(), r.widget().Unstructured, client.DryRunAll)))
	})
	expect(t, "Widget one", firstOutcome(t, r.sessions, r.set(r.widget(), r.widgetDefinition(), r.guard(""))).Guarded)
}
