package usage

import (
	"context"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenanttemplate/controllercontext"
)

// EnsureCreated calls no tenant of a pool outdated, since no rollout is needed for those.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	var tenants v1alpha1.TenantClusterList
	if err := r.config.Objects.Client.List(ctx, &tenants, client.UnsafeDisableDeepCopy); err != nil {
		return microerror.Mask(err)
	}
	status := &cc.Object.Status
	status.Revision, status.Tenants, status.OutdatedTenants = tenantstate.Revision(cc.Object), 0, 0
	for i := range tenants.Items {
		if t := &tenants.Items[i]; t.Spec.TemplateName == cc.Object.Name {
			if status.Tenants++; t.Status.Template != nil && !tenantstate.Pooled(t) && !tenantstate.HasRevision(t, status.Revision) {
				status.OutdatedTenants++
			}
		}
	}
	return nil
}

// EnsureDeleted does nothing: each tenant has a copy of its own.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
