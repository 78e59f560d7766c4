package switchover

import (
	"context"

	"berth.dev/berth/service/internal/restore/controllercontext"
)

// EnsureDeleted does nothing: a switch is never taken back.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
