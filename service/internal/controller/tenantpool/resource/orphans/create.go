package orphans

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	"berth.dev/berth/service/internal/poolplan"
)

// EnsureCreated asks the API server before it takes a claim for gone.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if len(orphans(cc.Stock, cc.Claims)) == 0 {
		return nil
	}
	claims, err := poolplan.Claims(ctx, r.config.Objects.Live, cc.Object.Namespace, cc.Object.Name)
	if err != nil {
		return err
	}
	for _, tenant := range orphans(cc.Stock, claims) {
		if err := r.config.Objects.Client.Delete(ctx, tenant.DeepCopy(), client.Preconditions{UID: &tenant.UID}); client.IgnoreNotFound(err) != nil {
			cc.Report(microerror.Mask(fmt.Errorf("cannot delete tenant %s, whose claim has gone: %w", tenant.Name, err)))
		}
	}
	return nil
}

func orphans(stock poolplan.Stock, claims []v1alpha1.TenantClaim) []*v1alpha1.TenantCluster {
	left := maps.Clone(stock.Claimed)
	for i := range claims {
		delete(left, claims[i].UID)
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(left)), func(t *v1alpha1.TenantCluster) bool {
		return t.DeletionTimestamp != nil || tenantstate.Asked(t).DeletionProtection
	})
}

// EnsureDeleted does nothing: a claimed tenant is its claim's to delete.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
