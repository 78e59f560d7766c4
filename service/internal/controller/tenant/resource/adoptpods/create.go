package adoptpods

import (
	"context"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/apply"
)

// EnsureCreated stores the inputs before a later step can renew a certificate, which is one of them.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	components := &cc.Object.Status.Components
	switch before := *components; {
	case components.Revision != 0 && applied(cc):
		// An input that is not known yet is added by a later pass.
		if components.AdoptedInputs = string(cc.Pins().All); cc.Store != nil && cc.Record != nil && cc.Service != nil {
			components.Revision = 0
		}
		if *components != before {
			return cc.WriteStatus(ctx)
		}
	case components.Revision != 0 || cc.Adopted() && !cc.Pins().All.Agree(apply.Inputs(components.AdoptedInputs)):
		cc.EndAdoption()
	}
	return nil
}

// applied reports whether the earlier operator had acted on all that is decided now.
func applied(cc *controllercontext.Context) bool {
	return cc.Condition(v1alpha1.ConditionAddonsReady).ObservedGeneration == cc.Object.Generation &&
		slices.ContainsFunc(cc.Workload.Pods, func(p controllercontext.Pod) bool {
			return p.Version == cc.Object.Status.StepVersion && slices.Equal(p.Hosts, key.Hosts(cc.Object, cc.WantedHost))
		})
}

// EnsureDeleted does nothing: the steps that apply the pods remove them.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
