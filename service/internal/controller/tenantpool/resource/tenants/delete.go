package tenants

import (
	"context"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	"berth.dev/berth/service/internal/poolplan"
)

// EnsureDeleted deletes the unclaimed tenants. The others go on until their claims end.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	tenants, err := poolplan.Tenants(ctx, r.config.Objects.Live, cc.Object.Namespace, cc.Object.Name)
	for i := range tenants {
		if tenant := &tenants[i]; tenantstate.Unclaimed(tenant) && tenant.DeletionTimestamp == nil {
			cc.Report(r.remove(ctx, tenant))
		}
	}
	return err
}
