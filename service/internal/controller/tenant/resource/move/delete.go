package move

import (
	"context"

	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureDeleted calls a move off, and holds the pass until it is known where the data is.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	defer r.failures.Delete(cc.Object.UID)
	record, err := r.config.Records.Get(ctx, cc.Name())
	if fault := chain.Classify(err); fault != nil && fault.Class == chain.ClassTransient {
		return err
	} else if record == nil || record.MovingTo == "" {
		return nil // cleanup deals with a record that does not open.
	}
	cc.RequeueAfter(recheck)
	return r.follow(ctx, cc)
}
