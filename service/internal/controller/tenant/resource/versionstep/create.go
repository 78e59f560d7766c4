package versionstep

import (
	"cmp"
	"context"
	"slices"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
)

// EnsureCreated sets status.stepVersion, and the releases that lie ahead.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	situation := lifecycle.Situation{
		Target:     cc.Spec.Version,
		Step:       status.StepVersion,
		NodesKnown: cc.Nodes.Known && cc.History().Started(),
		Settled:    cc.Workload.Settled(key.Replicas(cc.Spec)),
		Releases:   r.config.Releases,
	}
	if cc.Record != nil {
		situation.Highest = cc.Record.Version
	}
	situation.Highest = cc.Workload.Highest(situation.Highest)
	for _, node := range cc.Nodes.Items {
		situation.Kubelets = append(situation.Kubelets, node.Version)
		situation.PoolsBehind = situation.PoolsBehind || cc.BehindInPool(node, situation.Highest)
	}

	step := lifecycle.NextStep(situation)
	status.StepVersion = step
	status.StepReleases = slices.DeleteFunc(slices.Clone(r.config.Releases), func(known string) bool {
		return kubeversion.Minor(known) <= kubeversion.Minor(cmp.Or(status.Version, step))
	})
	return nil
}

// EnsureDeleted does nothing: no pod is started.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
