package verify

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/archive"
	"berth.dev/berth/service/internal/bucket"
	"berth.dev/berth/service/internal/restore/controllercontext"
)

// EnsureCreated keeps what it has read in memory only, so each start of the operator reads the backup again.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	if status.Step == v1alpha1.RestoreStarting {
		return nil
	}
	if status.Destination == nil {
		if err := r.resolve(ctx, cc); err != nil {
			return err
		}
	}
	source, err := r.open(ctx, cc)
	if err != nil {
		return err
	}
	if status.Step == "" {
		return cc.Enter(ctx, v1alpha1.RestoreVerifying)
	}

	location := status.Location
	outcome, ended := r.config.Readings.Run(cc.Name(), string(cc.Object.UID), func(ctx context.Context) (controllercontext.Backup, error) {
		return read(ctx, source, location)
	})
	backup := outcome.Result
	switch {
	case !ended:
		return chain.Waiting(v1alpha1.ReasonRunning, "reading all of %s, to verify it", location)
	case outcome.Err != nil:
		r.config.Readings.Stop(cc.Name())
		return outcome.Err
	case status.Checksum != "" && status.Checksum != backup.Checksum:
		return chain.Invalid(v1alpha1.ReasonBackupDamaged,
			"%s has the checksum %s and not %s, so the file was replaced; put it back, or restore another backup", location, backup.Checksum, status.Checksum)
	}
	status.Version, status.Revision, status.Objects, status.Checksum = backup.Record.Version, backup.Revision, backup.Objects, backup.Checksum
	cc.Backup, cc.Bucket = &backup, source
	return cc.WriteStatus(ctx)
}

// open waits for the user to mend a Secret, but not while that keeps the tenant stopped.
func (r *Resource) open(ctx context.Context, cc *controllercontext.Context) (bucket.Bucket, error) {
	source, err := r.config.Buckets.Open(ctx, cc.Object.Namespace, *cc.Object.Status.Destination)
	switch {
	case err == nil || chain.Classify(err).Reason != v1alpha1.ReasonSecretUnusable:
		return source, err
	case cc.Held():
		return nil, chain.Transient(v1alpha1.ReasonSecretUnusable, "%w", err)
	default:
		return nil, cc.Stall(v1alpha1.ReasonSecretUnusable, "%w", err)
	}
}

func read(ctx context.Context, source bucket.Bucket, location string) (backup controllercontext.Backup, err error) {
	file, err := source.Get(ctx, location)
	if err != nil {
		return backup, err
	}
	defer func() { _ = file.Close() }()
	backup.Summary, err = archive.Read(file, source.Key(), func(header archive.Header) error {
		backup.Header = header
		return nil
	}, func(archive.Entry) error { return ctx.Err() })
	return backup, err
}
