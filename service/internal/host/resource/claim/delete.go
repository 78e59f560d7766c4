package claim

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/host/controllercontext"
	"berth.dev/berth/service/internal/hostkey"
	"berth.dev/berth/service/internal/poolkey"
)

// EnsureDeleted keeps the credential, for a limited time, while the host's pool drains and resets it.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	pool, err := r.owner(ctx, cc)
	if err != nil {
		return err
	}
	if pool != nil && cc.Object.Status.Claim.Step != v1alpha1.ClaimAbandoned {
		if deadline := cc.Object.DeletionTimestamp.Add(poolkey.DeletionLimit(pool)); cc.Now.Before(deadline) {
			cc.RequeueAfter(deadline.Sub(cc.Now))
			return chain.Waiting(v1alpha1.ReasonTerminating, "waiting for NodePool %s to release the host, until %s at the latest",
				pool.Name, deadline.UTC().Format(time.RFC3339))
		}
	}
	return r.config.Objects.Delete(ctx, hostkey.Owner(cc.Object), &corev1.Secret{ObjectMeta: hostkey.Named(cc.Object)})
}
