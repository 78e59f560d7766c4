package admission

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
)

// EnsureCreated sets status.versions and status.templates.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	policy := cc.Object
	if policy.Status.ObservedGeneration != policy.Generation || len(policy.Status.Versions) == 0 {
		policy.Status.Versions = policyrules.VersionRanges(policy)
	}
	var templates v1alpha1.TenantTemplateList
	if err := r.config.Objects.Client.List(ctx, &templates, client.UnsafeDisableDeepCopy); err != nil {
		return microerror.Mask(err)
	}
	var verdicts []v1alpha1.TemplateVerdict
	for i := range templates.Items {
		template := &templates.Items[i]
		if verdict := policyrules.Verdict(policy, template); len(verdict.Breaks) > 0 && len(policyrules.Set{policy}.Template(template.Name)) == 0 {
			verdicts = append(verdicts, verdict)
		}
	}
	policy.Status.Templates = slices.SortedFunc(slices.Values(verdicts), func(a, b v1alpha1.TemplateVerdict) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

// EnsureDeleted does nothing: a policy that is being deleted binds nobody.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
