package nextimage

import (
	"context"
	"slices"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated reports for each worker what a host's agent does once it has fetched a version.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.RunsNodes() {
		return nil
	}
	members, version, check := cc.Running(), cc.Object.Status.Version, nodespec.ImageCheckName(cc.Object)
	runs := func(w controllercontext.Workload) bool {
		return w.Ready() && w.Pod.Annotations[podspec.VersionAnnotation] == version
	}
	// A worker that has joined with the version, or has been drained for it, shows that its image exists.
	proven := slices.ContainsFunc(members, func(m controllercontext.Member) bool {
		return m.Status.Claim.Version == version && !m.At(v1alpha1.ClaimJoining)
	})
	needed := slices.ContainsFunc(members, func(m controllercontext.Member) bool { return m.Status.Claim.Version != version })
	if !cc.Forbidden && (proven || runs(cc.Workloads[check])) {
		for _, m := range members {
			m.Status.Agent.Fetched = version
		}
	}
	owner := poolkey.Objects(cc.Object)
	if proven || !needed || cc.Forbidden {
		if cc.Workloads[check].Deployment == nil {
			return nil
		}
		return r.config.Objects.Delete(ctx, owner, cc.Workloads[check].Deployment)
	}
	renderer := nodespec.Renderer{Settings: r.config.Settings, Pool: cc.Object, Tenant: cc.Tenant}
	if err := owned.Apply(ctx, r.config.Objects, owner, renderer.ImageCheck(version)); err != nil {
		return err
	}
	cc.Report(r.config.Faults.Of(ctx, cc, check, "the image of "+version))
	return nil
}

// EnsureDeleted does nothing: the check's Deployment goes with the pool.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
