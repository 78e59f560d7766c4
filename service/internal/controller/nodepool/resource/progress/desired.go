package progress

import (
	"time"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// settleTime keeps a report or a list of Nodes that is a moment old from being held against a join.
const settleTime = 30 * time.Second

// next returns the claim that follows from what the agent and the Node say, or nil for a host that is free again.
// The steps that need a request to the tenant are the nodes resource's.
func next(cc *controllercontext.Context, m controllercontext.Member) *v1alpha1.HostClaim {
	deleting := cc.Object.DeletionTimestamp != nil || m.DeletionTimestamp != nil
	switch {
	case m.Staying() && deleting:
		return m.Moved(v1alpha1.ClaimLeaving, cc.Now)
	case m.Staying():
		return staying(cc, m)
	case m.Held() && m.Lost():
		return m.Moved(v1alpha1.ClaimAbandoned, cc.Now)
	case m.At(v1alpha1.ClaimLeaving):
		if deleting && (pointless(cc) || overdue(cc, m)) {
			return m.Moved(v1alpha1.ClaimResetting, cc.Now)
		}
	case m.Status.Agent.Released == m.Status.Claim.ID:
		// Otherwise the Node goes first.
		if !cc.Nodes.Known {
			return nil
		}
	case m.Held() && overdue(cc, m):
		return m.Moved(v1alpha1.ClaimAbandoned, cc.Now)
	}
	return m.Claim()
}

func overdue(cc *controllercontext.Context, m controllercontext.Member) bool {
	return cc.Reached(m.Status.Claim.Since.Add(poolkey.ReleaseTimeout(cc.Object)))
}

// pointless reports whether a drain has no API to ask, or no kubelet that runs.
func pointless(cc *controllercontext.Context) bool {
	return cc.Tenant == nil || cc.Tenant.DeletionTimestamp != nil && !cc.Nodes.Known || tenantstate.Hibernated(cc.Tenant) || cc.RunsNodes() && cc.Resting()
}

func staying(cc *controllercontext.Context, m controllercontext.Member) *v1alpha1.HostClaim {
	claim, agent, version := m.Claim(), m.Status.Agent, cc.Object.Status.Version
	begun := agent.ClaimID == claim.ID
	switch {
	case m.At(v1alpha1.ClaimJoining) && (m.Status.Quarantine != nil || !begun && len(agent.FailedChecks) > 0):
		return m.Moved(v1alpha1.ClaimResetting, cc.Now)
	case m.At(v1alpha1.ClaimJoining) && !begun:
		cc.Update(claim)
	case m.At(v1alpha1.ClaimJoining) && agent.Version == "":
	case hostkey.Reachable(m.Host) && !begun && cc.Reached(claim.Since.Add(settleTime)):
		// The machine has already lost what it had of this claim.
		return m.Moved(v1alpha1.ClaimResetting, cc.Now)
	case m.At(v1alpha1.ClaimDraining) && cc.Current(claim):
		claim = m.Moved(v1alpha1.ClaimJoined, cc.Now)
	case m.At(v1alpha1.ClaimUpgrading) && !cc.Current(claim):
		cc.Update(claim)
	case m.At(v1alpha1.ClaimUpgrading) && agent.Version == version && m.Node != nil && m.Node.Version == version:
		claim = m.Moved(v1alpha1.ClaimJoined, cc.Now)
	}
	if claim.NextVersion = ""; claim.Version != version {
		claim.NextVersion = version
	}
	// A kubelet registers only when it starts.
	if m.Node == nil && begun && hostkey.Reachable(m.Host) && (!m.At(v1alpha1.ClaimJoining) || agent.Version != "" && cc.Reached(claim.Since.Add(settleTime))) {
		cc.RequeueAfter(hostkey.NodeMissing(claim, cc.Now))
	} else {
		claim.NodeMissingAt = nil
	}
	claim.TenantID, claim.Trust = cc.Tenant.Status.ID, hostkey.Trust(claim.Trust, cc.Tenant)
	return claim
}
