package keep

import (
	"context"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated ends the pass of a pool whose tenant has been deleted. No other tenant of that name gets its hosts, or has them reset.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Former == nil {
		return nil
	}
	name := poolkey.Tenant(cc.Object)
	// A claim from before tenants' IDs were recorded cannot show that its tenant is erased.
	kept := true
	if id := cc.Former.ID; id != "" {
		var err error
		if kept, err = r.config.Records.Exists(ctx, name, id); err != nil {
			return err
		}
	}
	switch {
	case cc.RunsNodes() && cc.Former.Replaced && !cc.Former.Certain:
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for the Nodes of the new tenant %s", name.Name)
	case cc.RunsNodes() && cc.Former.Replaced:
		// The disks are kept for the earlier tenant, and the new one gets its own.
		return abandon(ctx, cc, "the workers of the earlier tenant %s are being released")
	case kept && cc.RunsNodes():
		return chain.Waiting(v1alpha1.ReasonHostsKept, "tenant %s was deleted, and the pool's workers are stopped; their disks stay until it is erased, "+
			"or brought back with berth undelete %[1]s -n %s", name.Name, name.Namespace)
	case kept && cc.Former.Replaced:
		return chain.Invalid(v1alpha1.ReasonHostsKept, "the pool's hosts belong to an earlier tenant %s, which was deleted, and they stay as they are; "+
			"bring that back with berth undelete %[1]s -n %s, or delete this pool to reset them", name.Name, name.Namespace)
	case kept:
		return chain.Waiting(v1alpha1.ReasonHostsKept, "tenant %s was deleted, and the pool's hosts stay as they are until it is erased; "+
			"bring it back with berth undelete %[1]s -n %s, or delete this pool to reset them", name.Name, name.Namespace)
	case !cc.Former.Replaced:
		if err := r.config.Client.Delete(ctx, cc.Object.DeepCopy(), client.Preconditions{UID: &cc.Object.UID}); err != nil {
			return microerror.Mask(err)
		}
		return chain.Waiting(v1alpha1.ReasonReleasing, erased, name.Name)
	default:
		return abandon(ctx, cc, erased)
	}
}

const erased = "the deleted tenant %s has been erased, so its workers are being reset"

func abandon(ctx context.Context, cc *controllercontext.Context, format string) error {
	for _, m := range cc.Members(controllercontext.Member.Held) {
		if err := cc.SetClaim(ctx, m.Host, m.Moved(v1alpha1.ClaimAbandoned, cc.Now)); err != nil {
			return err
		}
	}
	return chain.Waiting(v1alpha1.ReasonReleasing, format, poolkey.Tenant(cc.Object).Name)
}

// EnsureDeleted keeps nothing: deleting a pool asks for its hosts' release.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
