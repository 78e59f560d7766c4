package tenantstate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Asked returns a copy of what a tenant and its template ask for together, with the defaults filled in. It may not be valid.
func Asked(t *v1alpha1.TenantCluster) *v1alpha1.TenantClusterSpec {
	spec := t.Spec.DeepCopy()
	if inherited := Inherited(t); inherited != nil {
		own, _ := json.Marshal(spec) // It was read from JSON.
		var both v1alpha1.TenantClusterSpec
		// A status that is not as Berth wrote it adds nothing.
		if merged, err := jsonpatch.MergePatch(inherited, own); err == nil && json.Unmarshal(merged, &both) == nil {
			spec = &both
		}
	}
	spec.Default()
	return spec
}

// Inherited returns the JSON of the fields that a tenant has from its template, or nil.
func Inherited(t *v1alpha1.TenantCluster) []byte {
	if template := t.Status.Template; t.Spec.TemplateName != "" && template != nil && template.Inherited != nil {
		return template.Inherited.Raw
	}
	return nil
}

// AskedVersion is the version of [Asked], at a small part of its cost.
func AskedVersion(t *v1alpha1.TenantCluster) string {
	var inherited struct {
		Version string `json:"version"`
	}
	if t.Spec.Version == "" && json.Unmarshal(Inherited(t), &inherited) == nil {
		return inherited.Version
	}
	return t.Spec.Version
}

// Revision is a digest of a template's spec.
func Revision(template *v1alpha1.TenantTemplate) string {
	text, _ := json.Marshal(template.Spec) // It was read from JSON.
	return fmt.Sprintf("%.5x", sha256.Sum256(text))
}

// HasRevision reports whether a tenant has taken up a revision of the template that it names.
func HasRevision(t *v1alpha1.TenantCluster, revision string) bool {
	return t.Status.Template != nil && t.Status.Template.Name == t.Spec.TemplateName && t.Status.Template.Revision == revision
}

// Template returns a tenant's copy of its template, or nil.
func Template(t *v1alpha1.TenantCluster) *v1alpha1.TenantTemplateSpec {
	var spec v1alpha1.TenantTemplateSpec
	if t.Status.Template == nil || json.Unmarshal(t.Status.Template.Spec.Raw, &spec) != nil {
		return nil
	}
	return &spec
}

// Pooled reports whether a TenantPool made a tenant.
func Pooled(t metav1.Object) bool { return t.GetLabels()[v1alpha1.TenantPoolLabel] != "" }

// Unclaimed reports whether a tenant waits in its pool for a claim.
func Unclaimed(t metav1.Object) bool {
	return Pooled(t) && t.GetLabels()[v1alpha1.TenantClaimLabel] == ""
}
