package expiry

import (
	"context"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/reconcile/ttl"
)

// EnsureCreated goes by the spec as it is asked for. So a tenant that never started ends too, and a mistake elsewhere in the spec hides no extension.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	spec, protected := tenantstate.Asked(cc.Object), ""
	if spec.DeletionProtection {
		protected = "spec.deletionProtection"
	}
	// An edit that a policy refuses does not do away with the ttl.
	if spec.TTL == nil && cc.Object.Status.ExpiresAt != nil {
		set, err := policies.Of(ctx, r.config.Objects, cc.Object.Namespace)
		if err != nil {
			return err
		} else if len(set.TTL(nil)) > 0 && !tenantstate.Pooled(cc.Object) {
			spec.TTL = tenantstate.InForce(cc.Object).TTL
		}
	}
	var due bool
	if cc.Object.Status.ExpiresAt, due = ttl.Judge(cc.Pass, spec.TTL, protected); due {
		return ttl.Delete(ctx, r.config.Objects.Client, cc.Pass)
	}
	return nil
}

// EnsureDeleted does nothing: the tenant is on its way already.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
