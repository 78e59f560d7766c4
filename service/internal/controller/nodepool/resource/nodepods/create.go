package nodepods

import (
	"context"

	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated leaves a node that serves as it is, until its claim asks for another version or template after a drain.
// One that does not serve has nothing to lose, and gets the present settings at once.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Forbidden {
		return nil
	}
	renderer := nodespec.Renderer{Settings: r.config.Settings, Pool: cc.Object, Tenant: cc.Tenant}
	for _, m := range cc.Running() {
		node, claim := cc.NodeOf(m.Host), m.Claim()
		workload := cc.Workloads[node.ObjectName]
		if workload.Ready() && claim.Template != cc.Template {
			continue
		}
		claim.Template = cc.Template
		if err := cc.SetClaim(ctx, m.Host, claim); err != nil {
			return err
		}
		pin := apply.Pin{Inputs: apply.InputsOf(map[string]any{"template": claim.Template, "version": claim.Version})}
		// A wrong setting of the chart's must not be kept.
		pin.Renew = workload.Pod == nil || podhealth.Of(workload.Pod).Faulty
		if _, err := owned.ApplyPinned(ctx, r.config.Objects, poolkey.Objects(cc.Object), renderer.Deployment(*node), pin, podspec.KeepRestart); err != nil {
			return err
		}
		cc.Report(r.config.Faults.Of(ctx, cc, node.ObjectName, "worker "+m.Name))
	}
	return nil
}

// EnsureDeleted does nothing: a node runs on through its drain, and stop then removes it.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
