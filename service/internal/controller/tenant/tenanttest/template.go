package tenanttest

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Inherit gives the tenant a copy of the template "standard", whose spec is JSON, and lets it inherit the fields of its tenant.
func (w *World) Inherit(spec string) {
	var parts struct {
		Tenant *runtime.RawExtension `json:"tenant"`
	}
	w.Must(json.Unmarshal([]byte(spec), &parts))
	w.Tenant.Spec.TemplateName = "standard"
	w.Tenant.Status.Template = &v1alpha1.TemplateStatus{
		TemplateCopy: v1alpha1.TemplateCopy{Name: "standard", Revision: "earlier", Spec: runtime.RawExtension{Raw: []byte(spec)}}, Inherited: parts.Tenant,
	}
}
