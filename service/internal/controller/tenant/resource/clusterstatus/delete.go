package clusterstatus

import (
	"context"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureDeleted records Terminating before anything is removed. It holds a protected tenant whose deletion got past the admission policy.
func (*Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Object.Status.Phase != v1alpha1.TenantTerminating {
		cc.Object.Status.Phase = v1alpha1.TenantTerminating
		return cc.WriteStatus(ctx)
	}
	if tenantstate.Asked(cc.Object).DeletionProtection {
		return chain.Invalid(v1alpha1.ReasonDeletionProtected,
			"spec.deletionProtection holds the deletion; set it to false to go on, with spec.deletionPolicy Retain to keep the data")
	}
	return nil
}
