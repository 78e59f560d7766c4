package join

import (
	"cmp"
	"context"

	"berth.dev/berth/internal/agentprotocol"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/machine/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/workers/hostkey"
)

// EnsureCreated gives the agent the data each time that it asks, and the machine its provider ID once the agent is done.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	host := cc.Host()
	claim, agent := host.Status.Claim.DeepCopy(), host.Status.Agent
	if claim.Step == v1alpha1.ClaimJoining && agent.ClaimID == claim.ID && agent.Version != "" {
		claim = cc.Moved(v1alpha1.ClaimJoined)
	}
	if cc.Tenant != nil {
		claim.Trust = hostkey.Trust(claim.Trust, cc.Tenant)
	}
	claim.TenantID = cmp.Or(claim.TenantID, cc.TenantID)
	if claim.Step == v1alpha1.ClaimJoined && hostkey.Reachable(host) && clusterapi.NodeDeleted(cc.Machine) {
		cc.RequeueAfter(hostkey.NodeMissing(claim, cc.Now))
	} else {
		claim.NodeMissingAt = nil
	}
	if err := r.config.Claims.Set(ctx, host, claim); err != nil {
		return err
	}
	joined := host.Status.Claim.Step == v1alpha1.ClaimJoined
	switch {
	case joined && cc.Object.Spec.ProviderID != claim.ProviderID:
		return provider.PatchSpec(ctx, r.config.Objects.Client, cc.Pass, func(m *infrav1.BerthMachine) { m.Spec.ProviderID = claim.ProviderID })
	case joined:
		cc.Object.Status.Initialization.Provisioned = true
	case cc.CloudConfig != "":
		if open, err := hostkey.AwaitsJoin(ctx, r.config.Objects, host); err != nil {
			return err
		} else if open {
			if err := hostkey.Answer(ctx, r.config.Objects, host, agentprotocol.Join{Request: agent.JoinRequest, CloudConfig: cc.CloudConfig}); err != nil {
				return err
			}
		}
	}
	return provider.Settle(cc.Pass, v1alpha1.ConditionJoined, "Host "+host.Name+" has joined with "+claim.Version+".", fault(host))
}

// fault says why a claimed host is not in service, by its agent's word. Cluster API judges the Node.
func fault(host *v1alpha1.Host) error {
	claim, agent := host.Status.Claim, host.Status.Agent
	switch failure := agent.Failure; {
	case tenantstate.Annotated(host):
		return chain.Waiting(chain.ReasonPaused, "Host %s is paused, so its agent is not listened to", host.Name)
	case !hostkey.Reachable(host):
		return chain.Invalid(v1alpha1.ReasonHostUnreachable, "the agent of Host %s is not heard of; check the machine, or delete its Machine", host.Name)
	case failure != nil && failure.Reason == v1alpha1.ReasonJoinFailed:
		return chain.Waiting(failure.Reason, "Host %s: %s", host.Name, failure.Message)
	case failure != nil:
		return chain.Invalid(failure.Reason, "Host %s: %s", host.Name, failure.Message)
	case claim.Step == v1alpha1.ClaimJoining:
		return chain.Waiting(v1alpha1.ReasonJoining, "Host %s is joining", host.Name)
	case agent.ClaimID != claim.ID:
		return chain.Invalid(v1alpha1.ReasonHostLost, "Host %s has been reset since it joined; delete its Machine, so that it is replaced", host.Name)
	case claim.NodeMissingAt != nil:
		return chain.Waiting(v1alpha1.ReasonNodeMissing, "the cluster has no Node %s. %s", claim.NodeName, hostkey.NodeMissingAdvice)
	}
	return nil
}

// EnsureDeleted has nothing to undo: the Host's own controller removes the join data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
