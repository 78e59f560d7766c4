package validity

import (
	"cmp"
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/pkg/project"
	"berth.dev/berth/service/internal/controller/tenanttemplate/controllercontext"
)

// EnsureCreated leaves the version to the tenants, if the template does.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	spec := cc.Object.Spec.Tenant.DeepCopy()
	spec.Version = cmp.Or(spec.Version, project.DefaultKubernetesVersion)
	spec.Default()
	if _, err := r.config.Accept(spec); err != nil {
		cc.Report(chain.Invalid(v1alpha1.ReasonValidationFailed, "a tenant with nothing but this template would be refused: %w", err))
	}
	return nil
}

// EnsureDeleted does nothing: each tenant has a copy of its own.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
