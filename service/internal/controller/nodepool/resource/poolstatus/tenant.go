package poolstatus

import (
	"cmp"
	"slices"

	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/tenantapi"
)

// bind settles whether the TenantCluster of the pool's clusterName is the one that its hosts have joined.
// If not, it takes that tenant and its Nodes out of the context, so that no later resource acts on them.
func bind(cc *controllercontext.Context) {
	status, held := &cc.Object.Status, cc.Members(controllercontext.Member.Held)
	if tenant := cc.Tenant; tenant != nil && (len(held) == 0 || slices.ContainsFunc(held, func(m controllercontext.Member) bool { return joined(cc, m) })) {
		status.TenantID = cmp.Or(tenant.Status.ID, status.TenantID)
		return
	}
	if len(held) > 0 {
		status.TenantID = cmp.Or(held[0].Status.Claim.TenantID, status.TenantID)
	} else if status.TenantID == "" {
		return
	}
	cc.Former = &controllercontext.Former{ID: status.TenantID, Replaced: cc.Tenant != nil, Certain: cc.Nodes.Known}
	cc.Tenant, cc.Nodes = nil, tenantapi.Nodes{}
}

// joined reports whether a member is the context's tenant's. A tenant that was rebuilt from a backup has a new ID, and the same Nodes.
func joined(cc *controllercontext.Context, m controllercontext.Member) bool {
	switch claim := m.Status.Claim; {
	case m.Node != nil && m.Node.ClaimID == claim.ID:
		return true
	case claim.TenantID != "":
		return claim.TenantID == cc.Tenant.Status.ID
	default:
		return !cc.Tenant.CreationTimestamp.After(claim.Since.Time)
	}
}
