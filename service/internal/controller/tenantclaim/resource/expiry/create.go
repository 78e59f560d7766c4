package expiry

import (
	"cmp"
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/reconcile/ttl"
)

// EnsureCreated fixes the default ttl once the claim has its tenant, so that no edit of a policy or a template ends a tenant in use.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status, protected := &cc.Object.Status, ""
	if status.TenantName == "" {
		status.DefaultTTL = cc.Policies.Shortest(cmp.Or(cc.Template, &v1alpha1.TenantTemplate{}).Spec.Tenant.TTL)
	}
	if cc.Tenant != nil && cc.Tenant.Spec.DeletionProtection {
		protected = "spec.deletionProtection of tenant " + cc.Tenant.Name
	}
	var due bool
	if status.ExpiresAt, due = ttl.Judge(cc.Pass, cmp.Or(cc.Object.Spec.TTL, status.DefaultTTL), protected); due {
		return ttl.Delete(ctx, r.config.Objects.Client, cc.Pass)
	}
	return nil
}

// EnsureDeleted does nothing: the claim is on its way already.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
