package stage

import (
	"context"
	"fmt"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/credentials/secretbox"
)

// EnsureCreated starts each try from nothing, so one that was cut short leaves no trace in the next.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Backup == nil {
		return nil
	}
	record, target := cc.Record, cc.Hold().Target
	live, err := secretbox.Of(record.Keys, record.Rotation.Encryption)
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonKeysMissing, "the keys of %s are damaged (%w); delete the tenant, and restore it again", record.Name, err)
	}
	store, err := r.config.Stores.Open(ctx, target.Name)
	if err != nil {
		return err
	}
	work := transfer{
		source: cc.Source, backup: cc.Backup, foreign: key.Foreign(cc.Backup.Record, record.Description),
		store: store, tenant: cc.TenantName(), id: record.ID, prefix: target.Prefix, sealWith: live[0], now: cc.Now,
	}
	if name := cc.Hold().Previous.Name; name != "" && name != target.Name {
		work.previous, _ = r.config.Stores.Open(ctx, name) // Leaving a store that is down is one reason to restore.
	}

	outcome, ended := r.config.Copies.Run(cc.Name(), fmt.Sprint(cc.Object.UID, target, live[0].Number), work.run)
	switch {
	case !ended:
		return chain.Waiting(v1alpha1.ReasonRunning, "copying %d objects to DataStore %s", cc.Backup.Objects, target.Name)
	case outcome.Err != nil:
		r.config.Copies.Stop(cc.Name())
		return outcome.Err
	}
	cc.Staged = true
	return nil
}

// EnsureDeleted does nothing: rollback erases what was staged.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
