package leftovers

import (
	"context"
	"slices"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// EnsureCreated also works in a store that is full, where an erasure makes room.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Store == nil || etcd.Unreadable(cc.Object) != nil {
		return nil
	}
	// Each change of etcd's users fails the writes in flight of the tenants that are still direct.
	if cc.Object.Status.DirectTenants == 0 {
		cc.Report(cc.Store.RemoveDirectUsers(ctx))
	}
	cc.Report(cc.Store.EraseCopies(ctx, func(id string, complete bool) (bool, error) {
		records, err := r.config.Records.Live().OfID(ctx, id)
		return err == nil && unneeded(cc.Object.Name, records, complete), err
	}))
	return nil
}

// unneeded decides on a copy by the records of its tenant. Without any, a complete copy may be the only one that is current.
func unneeded(store string, records []tenantrecord.Description, complete bool) bool {
	inDoubt := func(r tenantrecord.Description) bool {
		return r.DataStore == "" || r.DataStore == store || r.MovingTo != ""
	}
	return !slices.ContainsFunc(records, inDoubt) && (len(records) > 0 || !complete)
}
