package readkeys

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureCreated fills cc.Keyring and cc.Hold. A keyring that does not open ends the pass.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	records := r.config.Records
	if cc.Object.Status.ID == "" {
		// The cache may still show the keyring of a tenant of this name that was just deleted.
		records = records.Live()
	}
	record, err := records.Get(ctx, cc.Name())
	if err != nil {
		cc.Halt(v1alpha1.ConditionCertificatesReady, err)
	} else if record != nil {
		cc.Record, cc.Hold = record, record.Hold
	}
	return nil
}

// EnsureDeleted does nothing: cleanup reads the keyring itself, past the cache.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
