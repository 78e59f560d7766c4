package quota

import (
	"context"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureDeleted stops listening for reports.
func (r *Resource) EnsureDeleted(_ context.Context, cc *controllercontext.Context) error {
	r.config.Reports.Forget(cc.Name())
	return nil
}
