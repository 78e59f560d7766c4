package nodestatus

import (
	"context"

	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
)

// EnsureCreated ends the pass if status.nodes has changed.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.NodesChanged {
		return nil
	}
	return cc.WriteStatus(ctx)
}

// EnsureDeleted is the same work.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	return r.EnsureCreated(ctx, cc)
}
