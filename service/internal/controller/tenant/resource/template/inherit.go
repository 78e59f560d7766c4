package template

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// whole are the objects whose fields make sense only together. A tenant that sets one has none of the template's.
var whole = []string{
	".network", ".maintenanceWindow", ".sleep.schedule", ".backup.destination", ".authorization.webhook", ".controlPlane.affinity",
	".controlPlane.apiServer.resources", ".controlPlane.controllerManager.resources", ".controlPlane.scheduler.resources",
}

// defaulted are the objects that the API server adds to each tenant, empty.
var defaulted = []string{".controlPlane", ".endpoint", ".dataStore"}

// notFor names the fields of a template that do not hold for a tenant. That of a pool ends with its claim, and is awake when the claim comes.
func notFor(tenant *v1alpha1.TenantCluster) (fields []string) {
	if tenantstate.Pooled(tenant) {
		fields = append(fields, "ttl", "deletionProtection", "hibernated")
	}
	if tenantstate.Unclaimed(tenant) {
		fields = append(fields, "sleep")
	}
	return fields
}

// inherited returns the JSON of the fields of a template's tenant that a spec leaves to it.
func inherited(template []byte, own map[string]any, without []string) ([]byte, error) {
	var spec struct {
		Tenant map[string]any `json:"tenant"`
	}
	spec.Tenant = map[string]any{}
	if err := json.Unmarshal(template, &spec); err != nil {
		return nil, err
	}
	for _, name := range without {
		delete(spec.Tenant, name)
	}
	// These are two ways to say one thing.
	if audit, _ := own["audit"].(map[string]any); audit["policy"] != nil || audit["policyConfigMapName"] != nil {
		unstructured.RemoveNestedField(spec.Tenant, "audit", "policy")
		unstructured.RemoveNestedField(spec.Tenant, "audit", "policyConfigMapName")
	}
	subtract(spec.Tenant, own, "")
	return json.Marshal(spec.Tenant)
}

// subtract removes from an object of the template all that the tenant's own object at that path sets. An empty object sets all of its fields.
func subtract(template, own map[string]any, path string) {
	for name, value := range own {
		at := path + "." + name
		mine, isObject := value.(map[string]any)
		theirs, _ := template[name].(map[string]any)
		if isObject && !slices.Contains(whole, at) && (len(mine) > 0 || slices.Contains(defaulted, at)) {
			if subtract(theirs, mine, at); len(theirs) > 0 {
				continue
			}
		}
		delete(template, name)
	}
}
