package kubeconfig

import (
	"context"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/teamrole"
)

// EnsureCreated takes a tenant that sleeps for usable, since a client wakes it.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	tenant := cc.Tenant
	cc.Object.Status.KubeconfigSecretName = tenant.Status.KubeconfigSecretName
	if !tenantstate.Ready(tenant) && !tenantstate.Sleeping(tenant) {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "tenant %s does not serve: %s", tenant.Name,
			tenantstate.Condition(tenant, v1alpha1.ConditionReady).Message)
	}
	return teamrole.AwaitReadable(ctx, r.config.Objects, tenant.Namespace, tenant.Status.KubeconfigSecretName)
}

// EnsureDeleted does nothing: the Secret is the tenant's.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
