package template

import (
	"cmp"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// desired returns the copy that a tenant is to have. present is the template that it names, or nil.
// A tenant follows that until it first runs, and then takes it up only when it is refreshed.
func desired(cc *controllercontext.Context, present *v1alpha1.TenantTemplate) *v1alpha1.TemplateStatus {
	tenant := cc.Object
	next, refresh := tenant.Status.Template.DeepCopy(), tenant.Annotations[v1alpha1.RefreshComponentsAnnotation]
	returning := cc.Record != nil && cc.Record.Kept != nil && cc.Record.Kept.Action == ""
	if next == nil && returning && cc.Record.Kept.Template != nil && cc.Record.Kept.Template.Name == tenant.Spec.TemplateName {
		next = &v1alpha1.TemplateStatus{TemplateCopy: *cc.Record.Kept.Template.DeepCopy(), Refresh: refresh}
	}
	if next == nil {
		if present == nil {
			return nil
		}
		return &v1alpha1.TemplateStatus{TemplateCopy: copyOf(present, present.Spec.Tenant.TTL), Refresh: refresh}
	}

	held, before := tenant.Annotations[v1alpha1.RolloutAnnotation] != "", next.TemplateCopy
	ran := cc.History().Started() || cc.Record != nil && cc.Record.Version != ""
	switch refreshed := refresh != "" && refresh != next.Refresh; {
	case next.Previous != nil && tenant.Annotations[v1alpha1.TakenBackAnnotation] != "":
		next.TemplateCopy, next.Previous = *next.Previous, nil
	case present == nil || tenantstate.HasRevision(tenant, tenantstate.Revision(present)):
	case !ran:
		next.TemplateCopy = copyOf(present, present.Spec.Tenant.TTL)
	case refreshed || next.Name != present.Name:
		// A ttl counts from the creation, so a new one could delete a running tenant at once.
		next.TemplateCopy = copyOf(present, cmp.Or(tenantstate.Template(tenant), &v1alpha1.TenantTemplateSpec{}).Tenant.TTL)
		next.Previous = cmp.Or(next.Previous, &before)
	}
	if next.Refresh = refresh; !held || next.Previous != nil && next.Previous.Name != next.Name {
		next.Previous = nil
	}
	return next
}

func copyOf(template *v1alpha1.TenantTemplate, ttl *metav1.Duration) v1alpha1.TemplateCopy {
	spec := template.Spec
	spec.Tenant.TTL = ttl
	text, _ := json.Marshal(spec) // It was read from JSON.
	return v1alpha1.TemplateCopy{Name: template.Name, Revision: tenantstate.Revision(template), Spec: runtime.RawExtension{Raw: text}}
}
