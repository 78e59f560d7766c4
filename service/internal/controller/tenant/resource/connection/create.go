package connection

import (
	"context"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenantapi"
)

// EnsureCreated fills cc.Connected. While a probe is under way an open session stays, but nothing new is handed to it.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	switch {
	case cc.Access != nil:
		r.config.Tenants.Connect(cc.Name(), *cc.Access)
		if cc.Connected = true; cc.Store != nil {
			r.config.Tenants.Follow(cc.Name(), tenantapi.Data{Store: cc.Store, Prefix: cc.Object.Status.DataStore.Prefix})
		}
	case cc.Unreachable:
		r.config.Tenants.Disconnect(cc.Name())
	}
	return nil
}

// EnsureDeleted does nothing: drain closes the session, as soon as no pool needs it.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
