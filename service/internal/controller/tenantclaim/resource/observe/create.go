package observe

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/poolplan"
)

// EnsureCreated fills the context from the cache.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	claim, objects := cc.Object, r.config.Objects
	if cc.Policies, err = policies.Of(ctx, objects, claim.Namespace); err != nil {
		return err
	}
	if cc.Pool, err = owned.Cached[v1alpha1.TenantPool](ctx, objects, claim.Namespace, claim.Spec.PoolName); cc.Pool != nil {
		cc.Template, err = owned.Cached[v1alpha1.TenantTemplate](ctx, objects, "", cc.Pool.Spec.TemplateName)
	}
	if err != nil {
		return err
	}
	tenants, err := poolplan.Tenants(ctx, objects.Client, claim.Namespace, claim.Spec.PoolName)
	cc.Stock = cc.Sort(tenants)
	cc.Tenant = cc.Stock.Claimed[claim.UID]
	return err
}

// EnsureDeleted does the same.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	return r.EnsureCreated(ctx, cc)
}
