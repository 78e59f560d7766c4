package tenantready

import (
	"cmp"
	"context"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated sets the version, or ends the pass. A new tenant's pods and microVMs start alongside its control plane.
func (*Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	tenant := cc.Tenant
	why := poolkey.Unavailable(tenant)
	switch {
	case cc.RunsNodes() && starting(cc) && (why != "" || !cc.Nodes.Known):
		cc.Report(chain.Waiting(v1alpha1.ReasonTenantUnavailable, "the pool's workers start, and join once tenant %s serves", tenant.Name))
	case why != "":
		cc.Nodes = tenantapi.Nodes{}
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "the pool does nothing while tenant %s %s", tenant.Name, why)
	case !cc.Nodes.Known:
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for the Nodes of tenant %s: %s", tenant.Name,
			cmp.Or(cc.Nodes.Failure, "they have yet to be listed"))
	}
	cc.Object.Status.Version = cmp.Or(tenant.Status.Version, tenant.Status.StepVersion)
	return nil
}

// starting is true while a tenant that has been accepted comes up for the first time, and no worker has joined it.
func starting(cc *controllercontext.Context) bool {
	status := cc.Tenant.Status
	return status.Phase == v1alpha1.TenantProvisioning && status.ID != "" && status.StepVersion != "" && !tenantstate.Paused(cc.Tenant) && !cc.Resting() &&
		len(cc.Members(func(m controllercontext.Member) bool { return !m.At(v1alpha1.ClaimJoining) })) == 0
}

// EnsureDeleted does nothing: a deletion goes on whatever the tenant is like.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
