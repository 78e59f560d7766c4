package binding

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
)

// EnsureDeleted keeps the claim until its tenant has gone.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Tenant == nil {
		if _, err := r.look(ctx, cc); err != nil || cc.Tenant == nil {
			return err
		}
	}
	tenant := cc.Tenant
	if cc.Object.Status.KubeconfigSecretName = ""; tenant.Spec.DeletionProtection {
		return chain.Invalid(v1alpha1.ReasonDeletionProtected, "spec.deletionProtection of tenant %s holds the deletion; set it to false to go on", tenant.Name)
	}
	if tenant.DeletionTimestamp == nil {
		if err := r.config.Objects.Client.Delete(ctx, tenant.DeepCopy(), client.Preconditions{UID: &tenant.UID}); client.IgnoreNotFound(err) != nil {
			return microerror.Mask(fmt.Errorf("cannot delete tenant %s: %w", tenant.Name, err))
		}
	}
	return chain.Waiting(v1alpha1.ReasonTerminating, "waiting for tenant %s to be deleted", tenant.Name)
}
