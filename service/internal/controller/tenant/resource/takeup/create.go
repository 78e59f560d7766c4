package takeup

import (
	"context"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureCreated runs once the status has the old address, and before any pod starts. An erasure that begins meanwhile makes its write fail.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil || cc.Record.Kept == nil {
		return nil
	}
	cc.Record.Kept = nil
	return r.config.Records.Save(ctx, cc.Record)
}

// EnsureDeleted does nothing: cleanup decides what becomes of the data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
