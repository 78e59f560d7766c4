package leftovers

import (
	"context"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
)

// EnsureDeleted keeps up a store that is in use.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	if cc.InUse {
		return r.EnsureCreated(ctx, cc)
	}
	return nil
}
