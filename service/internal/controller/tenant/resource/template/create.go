package template

import (
	"context"
	"errors"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

// inherit reads the tenant as JSON, since only that tells a field which is false or empty from one which is left out.
func (r *Resource) inherit(ctx context.Context, cc *controllercontext.Context) error {
	tenant, copied := cc.Object, cc.Object.Status.Template
	if copied == nil {
		return nil
	}
	inputs := naming.Digest(12, tenant.Generation, copied.Name, copied.Revision, notFor(tenant))
	if inputs == copied.Inputs {
		return nil
	}
	written := &unstructured.Unstructured{}
	written.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("TenantCluster"))
	if err := r.config.Objects.Live.Get(ctx, cc.Name(), written); err != nil {
		return microerror.Mask(err)
	} else if written.GetGeneration() != tenant.Generation {
		return apierrors.NewConflict(v1alpha1.GroupVersion.WithResource("tenantclusters").GroupResource(), tenant.Name, errors.New("its spec has just changed"))
	}
	own, _ := written.Object["spec"].(map[string]any)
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
