package upgrade

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
)

// EnsureCreated starts the drains that there is room for.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	for _, m := range due(cc) {
		if err := cc.SetClaim(ctx, m.Host, m.Moved(v1alpha1.ClaimDraining, cc.Now)); err != nil {
			return err
		}
	}
	return nil
}

// EnsureDeleted has nothing to undo: an upgrade under way ends with its host's reset.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
