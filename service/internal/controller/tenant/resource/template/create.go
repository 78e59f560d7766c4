package template

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

// EnsureCreated sets status.template, and fills cc.TemplateFault.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status, name := &cc.Object.Status, cc.Object.Spec.TemplateName
	if name == "" {
		status.Template = nil
		return nil
	}
	present, err := owned.Cached[v1alpha1.TenantTemplate](ctx, r.config.Objects, "", name)
	if err != nil {
		return err
	}
	if status.Template = desired(cc, present); status.Template == nil || status.Template.Name != name {
		cc.TemplateFault = chain.Invalid(v1alpha1.ReasonValidationFailed, "spec.templateName: there is no TenantTemplate %s; correct the name, or create it", name)
	}
	return r.inherit(ctx, cc)
}

// EnsureDeleted still lets the tenant's own fields win, since they say whether and how the deletion goes on.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	return r.inherit(ctx, cc)
}

// inherit asks the API server only when the spec or the copy has changed.
func (r *Resource) inherit(ctx context.Context, cc *controllercontext.Context) error {
	tenant, copied := cc.Object, cc.Object.Status.Template
	if copied == nil {
		return nil
	}
	inputs := naming.Digest(12, tenant.Generation, copied.Name, copied.Revision, notFor(tenant))
	if inputs == copied.Inputs {
		return nil
	}
	own, err := cc.WrittenSpec(ctx, r.config.Objects.Live)
	if err != nil {
		return err
	}
	fields, err := inherited(copied.Spec.Raw, own, notFor(tenant))
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "status.template is not as Berth wrote it: %w; give the annotation %s a new value",
			err, v1alpha1.RefreshComponentsAnnotation)
	}
	copied.Inherited, copied.Inputs = &runtime.RawExtension{Raw: fields}, inputs
	// The steps before this one have gone by the earlier fields.
	cc.RequeueAfter(0)
	return nil
}
