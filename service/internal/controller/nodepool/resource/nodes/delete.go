package nodes

import (
	"context"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureDeleted keeps the pool, for a limited time, until its hosts are free and its Nodes are gone.
// The agent of a host that was given up on resets the machine when it finds its claim gone.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	deadline := cc.Object.DeletionTimestamp.Add(poolkey.DeletionLimit(cc.Object))
	if cc.NamespaceDeleted || cc.Reached(deadline) {
		return nil
	}
	if err := r.EnsureCreated(ctx, cc); err != nil {
		return err
	}
	if left := cc.Members(func(m controllercontext.Member) bool { return m.Held() || m.Node != nil }); len(left) > 0 {
		return chain.Waiting(v1alpha1.ReasonReleasing, "releasing %s %s (%d left), until %s at the latest", cc.Noun(), left[0].Name, len(left),
			deadline.UTC().Format(time.RFC3339))
	}
	return nil
}
