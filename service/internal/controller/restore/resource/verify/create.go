package verify

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/source"
)

// EnsureCreated keeps what it has read in memory only, so each start of the operator reads the backup again.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	if status.Step == v1alpha1.RestoreStarting {
		return nil
	}
	find := r.file
	if cc.Object.Spec.Undo != nil {
		find = r.replaced
	}
	from, err := find(ctx, cc)
	if err != nil {
		return err
	}
	if status.Step == "" {
		return cc.Enter(ctx, v1alpha1.RestoreVerifying)
	}

	outcome, ended := r.config.Readings.Run(cc.Name(), string(cc.Object.UID), func(ctx context.Context) (controllercontext.Backup, error) {
		return read(ctx, from)
	})
	backup := outcome.Result
	switch {
	case !ended:
		return chain.Waiting(v1alpha1.ReasonRunning, "reading all of %s, to verify it", from)
	case outcome.Err != nil:
		r.config.Readings.Stop(cc.Name())
		return outcome.Err
	case status.Checksum != "" && status.Checksum != backup.Checksum:
		return chain.Invalid(v1alpha1.ReasonBackupDamaged,
			"%s has the checksum %s and not %s, so the file was replaced; put it back, or restore another backup", from, backup.Checksum, status.Checksum)
	}
	status.Version, status.Revision, status.Objects, status.Checksum = backup.Record.Version, backup.Revision, backup.Objects, backup.Checksum
	cc.Backup, cc.Source = &backup, from
	return cc.WriteStatus(ctx)
}

// file waits for the user to fix a Secret, but not while that keeps the tenant stopped.
func (r *Resource) file(ctx context.Context, cc *controllercontext.Context) (source.Source, error) {
	status := &cc.Object.Status
	if status.Destination == nil {
		if err := r.resolve(ctx, cc); err != nil {
			return nil, err
		}
	}
	opened, err := r.config.Buckets.Open(ctx, cc.Object.Namespace, *status.Destination)
	switch {
	case err == nil || chain.Classify(err).Reason != v1alpha1.ReasonSecretUnusable:
		return source.File{Bucket: opened, Location: status.Location}, err
	case cc.Held():
		return nil, chain.Transient(v1alpha1.ReasonSecretUnusable, "%w", err)
	default:
		return nil, cc.Stall(v1alpha1.ReasonSecretUnusable, "%w", err)
	}
}

func read(ctx context.Context, from source.Source) (backup controllercontext.Backup, err error) {
	backup.Summary, err = from.Read(ctx, func(header archive.Header) error {
		backup.Header = header
		return nil
	}, func(archive.Entry) error { return ctx.Err() })
	return backup, err
}

// EnsureDeleted does nothing: the backup stays in its bucket.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
