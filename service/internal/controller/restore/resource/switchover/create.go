package switchover

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/template"
	"berth.dev/berth/service/internal/store/placement"
)

// EnsureCreated makes the switch. It keeps the hold, which tells a later pass that the switch is done.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Staged {
		return nil
	}
	// This comes first, so that no end of the restore or of the tenant leaves the old data without its keys.
	if err := r.keep(ctx, cc); err != nil {
		return err
	}
	record, hold := *cc.Record, *cc.Hold()
	// The version goes back with the data, so that an upgrade can be undone.
	record.DataStore, record.Prefix, record.Version = hold.Target.Name, hold.Target.Prefix, cc.Backup.Record.Version
	if cc.Tenant == nil {
		hold.Spec = template.Spec(cc.Backup.Header, cc.TenantName(), cc.Object.Spec.Quota)
	}
	hold.Switched, record.Hold, record.MovingTo = true, &hold, ""
	if err := r.config.Records.Save(ctx, &record); err != nil {
		return err
	}
	cc.Record = &record
	return cc.Enter(ctx, v1alpha1.RestoreStarting)
}

// keep lists the data that is replaced, with the keys that open it. A store that does not answer is taken to have it.
func (r *Resource) keep(ctx context.Context, cc *controllercontext.Context) error {
	previous := cc.Hold().Previous
	if previous.Prefix == "" {
		return nil
	}
	if store, err := r.config.Stores.Open(ctx, previous.Name); err == nil {
		if prefixes, err := store.Generations(ctx, cc.Record.ID); err == nil && !slices.Contains(prefixes, previous.Prefix) {
			return nil
		}
	}
	old, kept := cc.Record.Clone(), placement.Kept{Cause: v1alpha1.KeptReplaced, Since: metav1.NewTime(cc.Now), Restore: cc.Object.UID}
	old.DataStore, old.Prefix = previous.Name, previous.Prefix
	if old.Kept != nil {
		kept.Bytes = old.Kept.Bytes
	}
	if cc.Tenant != nil && cc.Tenant.Status.Usage.Used != nil {
		kept.Bytes = cc.Tenant.Status.Usage.Used.Value()
	}
	_, err := r.config.Records.Keep(ctx, old, kept)
	return err
}

// EnsureDeleted does nothing: only another restore takes a switch back.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
