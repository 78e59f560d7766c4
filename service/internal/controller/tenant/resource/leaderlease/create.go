package leaderlease

import (
	"context"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// leaseKey is where an API server stores the lease, under its prefix.
const leaseKey = "/leases/kube-system/kube-controller-manager"

// EnsureCreated acts while no pod is to run, so a leader that has outlived its node finds no rival, and takes the lease again.
// It leaves alone the data that a restore or a move is copying.
func (*Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.AtRest() && cc.StoreReady && cc.Record != nil && cc.Hold == nil && cc.Record.MovingTo == "" {
		cc.Report(cc.Store.Remove(ctx, cc.Record.Prefix+leaseKey))
	}
	return nil
}

// EnsureDeleted does nothing: cleanup decides what becomes of the data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
