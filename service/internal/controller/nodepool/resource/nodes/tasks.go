package nodes

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// tasks lists the requests that the pool's claims call for.
func (r *Resource) tasks(ctx context.Context, cc *controllercontext.Context) ([]rounds.Task, error) {
	var tasks []rounds.Task
	claimed := sets.New[string]()
	for _, m := range cc.Members(nil) {
		claim := m.Status.Claim
		if m.Node != nil {
			claimed.Insert(m.Node.ClaimID)
		}
		if claimed.Insert(claim.ID); tenantstate.Annotated(m.Host) {
			continue
		}
		task, err := r.taskOf(ctx, cc, m, tenantapi.Worker{
			Tenant: poolkey.Tenant(cc.Object), NodeName: claim.NodeName, ClaimID: claim.ID, IgnoreBudgets: cc.Tenant.DeletionTimestamp != nil,
			KeepsNode: cc.RunsNodes(),
		})
		if err != nil {
			return nil, err
		} else if task.Do != nil {
			task.Key = fmt.Sprint(claim.ID, claim.Step, claim.Since.Unix(), task.Key)
			tasks = append(tasks, task)
		}
	}
	// A machine that was enrolled anew may yet be taken back with its Node.
	for _, host := range cc.Hosts {
		if host.Status.Agent.Detached {
			claimed.Insert(host.Status.Agent.ClaimID)
		}
	}
	// A Node outlives its claim when the tenant was down at the release, or has been restored since.
	for _, node := range cc.Nodes.Items {
		if node.PoolID == cc.Object.Status.ID && node.ClaimID != "" && !claimed.Has(node.ClaimID) {
			stray := tenantapi.Worker{Tenant: poolkey.Tenant(cc.Object), NodeName: node.Name, ClaimID: node.ClaimID}
			tasks = append(tasks, rounds.Task{Key: fmt.Sprint(stray), Do: calling(stray, r.config.Workers.Remove)})
		}
	}
	return tasks, nil
}

// taskOf returns an empty task if the member needs none. Its Key need only be unique within the claim's step.
func (r *Resource) taskOf(ctx context.Context, cc *controllercontext.Context, m controllercontext.Member, w tenantapi.Worker) (rounds.Task, error) {
	workers, agent := r.config.Workers, m.Status.Agent
	thenSet := func(claim *v1alpha1.HostClaim) func(context.Context, tenantapi.Invitation) error {
		return func(ctx context.Context, _ tenantapi.Invitation) error {
			return cc.SetClaim(ctx, m.Host, claim)
		}
	}
	// A pod or a microVM asks again when its credential may be lost.
	if cc.RunsNodes() && agent.JoinRequest != "" && !m.At(v1alpha1.ClaimJoining) {
		if task, err := r.invitation(ctx, cc, m, w); task.Do != nil || err != nil {
			return task, err
		}
	}
	switch m.Status.Claim.Step {
	case v1alpha1.ClaimJoining:
		if agent.ClaimID == w.ClaimID && agent.Version != "" && m.Node != nil {
			return rounds.Task{Do: calling(w, workers.Uninvite), Then: thenSet(m.Moved(v1alpha1.ClaimJoined, cc.Now))}, nil
		}
		return r.invitation(ctx, cc, m, w)
	case v1alpha1.ClaimDraining:
		drained := m.Moved(v1alpha1.ClaimUpgrading, cc.Now)
		drained.Version, drained.NextVersion = cmp.Or(drained.NextVersion, drained.Version), ""
		return rounds.Task{Do: calling(w, workers.Drain), Then: thenSet(drained)}, nil
	case v1alpha1.ClaimLeaving:
		return rounds.Task{Do: calling(w, workers.Drain), Then: thenSet(m.Moved(v1alpha1.ClaimResetting, cc.Now))}, nil
	case v1alpha1.ClaimResetting, v1alpha1.ClaimAbandoned:
		if agent.Released == w.ClaimID {
			return rounds.Task{Key: "released", Do: calling(w, workers.Uninvite, workers.Remove), Then: thenSet(nil)}, nil
		} else if !m.Held() && m.Node != nil {
			return rounds.Task{Do: calling(w, workers.Remove)}, nil
		}
	case v1alpha1.ClaimJoined:
		if cc.Unsettled(m) {
			settings := cc.Settings(m)
			settle := func(ctx context.Context, w tenantapi.Worker) error { return workers.Settle(ctx, w, settings) }
			return rounds.Task{Key: settings.Digest(), Do: calling(w, settle)}, nil
		}
	case v1alpha1.ClaimUpgrading:
	}
	return rounds.Task{}, nil
}

func calling(w tenantapi.Worker, calls ...func(context.Context, tenantapi.Worker) error) func(context.Context) (tenantapi.Invitation, error) {
	return func(ctx context.Context) (none tenantapi.Invitation, err error) {
		for i := 0; i < len(calls) && err == nil; i++ {
			err = calls[i](ctx, w)
		}
		return none, err
	}
}
