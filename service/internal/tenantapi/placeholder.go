package tenantapi

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"
)

// injectors are the annotations by which an object asks a controller for its caBundle.
var injectors = []string{
	"cert-manager.io/inject-ca-from", "cert-manager.io/inject-ca-from-secret", "cert-manager.io/inject-apiserver-ca", "service.beta.openshift.io/inject-cabundle",
}

// dropPlaceholders leaves to the tenant's controllers the fields that a manifest only reserves for them. Applying one would undo their work.
func dropPlaceholders(object *unstructured.Unstructured) {
	var holders []any
	switch field := (workload{object}).field; object.GroupVersionKind().GroupKind().String() {
	case "MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io":
		webhooks, _ := field("webhooks").([]any)
		for _, webhook := range webhooks {
			fields, _ := webhook.(map[string]any)
			holders = append(holders, fields["clientConfig"])
		}
	case definitionKind.String():
		holders = append(holders, field("spec", "conversion", "webhook", "clientConfig"))
	case "APIService.apiregistration.k8s.io":
		holders = append(holders, field("spec"))
	case "ClusterRole.rbac.authorization.k8s.io":
		if field("aggregationRule") != nil {
			delete(object.Object, "rules")
		}
	}
	injected := slices.ContainsFunc(injectors, func(name string) bool { return object.GetAnnotations()[name] != "" })
	for _, holder := range holders {
		fields, _ := holder.(map[string]any)
		bundle, _ := base64.StdEncoding.DecodeString(text(fields["caBundle"]))
		if _, err := cert.ParseCertsPEM(bundle); err != nil || injected {
			delete(fields, "caBundle")
		}
	}
}

// dropFilled does the same for the empty entries of a Secret or ConfigMap, once someone else has filled them. A Secret's type may need them until then.
func dropFilled(next, live *unstructured.Unstructured) {
	data, _ := next.Object["data"].(map[string]any)
	if next.GetAPIVersion() != "v1" || len(data) == 0 {
		return
	}
	_, others := writersOf(live)
	for _, write := range others {
		var written struct {
			Data map[string]any `json:"f:data"`
		}
		if write.FieldsV1 != nil && json.Unmarshal(write.FieldsV1.GetRawBytes(), &written) == nil {
			maps.DeleteFunc(data, func(name string, value any) bool { return value == "" && written.Data["f:"+name] != nil })
		}
	}
}
