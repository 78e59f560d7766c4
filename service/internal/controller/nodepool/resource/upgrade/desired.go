package upgrade

import (
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/hostkey"
)

// due returns the nodes to drain now. Every node that does not serve uses up room, so a version
// that leaves nodes unready goes no further. Such a node itself can be upgraded at no cost.
func due(cc *controllercontext.Context) (chosen []controllercontext.Member) {
	var out, busy int
	for _, m := range cc.Members(nil) {
		if m.At(v1alpha1.ClaimDraining, v1alpha1.ClaimUpgrading, v1alpha1.ClaimLeaving) {
			busy++
		}
		if !m.Serves() && !m.Status.Claim.Step.Resets() {
			out++
		}
	}
	version, limit := cc.Object.Status.Version, cc.MaxUnavailable()
	for _, m := range cc.Members(func(m controllercontext.Member) bool {
		return m.At(v1alpha1.ClaimJoined) && !cc.Current(m.Status.Claim) && m.Status.Agent.Fetched == version &&
			m.Node != nil && hostkey.Reachable(m.Host) && !tenantstate.Annotated(m.Host)
	}) {
		if busy >= limit || m.Serves() && out >= limit {
			continue
		}
		if chosen, busy = append(chosen, m), busy+1; m.Serves() {
			out++
		}
	}
	return chosen
}
