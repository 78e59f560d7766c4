package placement

import (
	"context"
	"slices"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/hostkey"
)

// adopt takes back machines that were enrolled anew while their nodes ran on, and returns how many.
// The evidence is the tenant's own: it has a pool's Node with the claim that the agent reports.
func adopt(ctx context.Context, cc *controllercontext.Context, most int) (adopted int, err error) {
	for _, host := range cc.Hosts {
		agent := host.Status.Agent
		if adopted == most || !adoptable(cc, host) {
			continue
		}
		i := slices.IndexFunc(cc.Nodes.Items, func(n tenantapi.Node) bool { return n.ClaimID == agent.ClaimID && n.PoolID != "" })
		if i < 0 {
			continue
		}
		claim := newClaim(cc, host, agent.ClaimID)
		claim.Step, claim.NodeName, claim.Version = v1alpha1.ClaimJoined, cc.Nodes.Items[i].Name, agent.Version
		if err := cc.SetClaim(ctx, host, claim); err != nil {
			return adopted, err
		}
		adopted++
	}
	return adopted, nil
}

func adoptable(cc *controllercontext.Context, host *v1alpha1.Host) bool {
	agent := host.Status.Agent
	claimed := func(h *v1alpha1.Host) bool { return h.Status.Claim != nil && h.Status.Claim.ID == agent.ClaimID }
	return agent.Detached && agent.ClaimID != "" && agent.Version != "" && host.Status.Claim == nil && host.DeletionTimestamp == nil &&
		hostkey.Reachable(host) && !tenantstate.Annotated(host) && cc.Selects(host) && !slices.ContainsFunc(cc.Hosts, claimed)
}
