package switchover

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/restore/controllercontext"
	"berth.dev/berth/service/internal/restore/template"
)

// EnsureCreated is the point of no return. It keeps the hold, which tells a later pass that the switch is done.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Staged {
		return nil
	}
	ring, hold := *cc.Keyring, *cc.Hold()
	// The version goes back with the data, so that an upgrade can be undone.
	ring.DataStore, ring.Prefix, ring.Version = hold.Target.Name, hold.Target.Prefix, cc.Backup.Record.Version
	if cc.Tenant == nil {
		hold.Spec = template.Spec(cc.Backup.Header, cc.TenantName())
	}
	hold.Switched, ring.Hold = true, &hold
	if err := r.config.Keyrings.Save(ctx, &ring); err != nil {
		return err
	}
	cc.Keyring = &ring
	return cc.Enter(ctx, v1alpha1.RestoreStarting)
}
