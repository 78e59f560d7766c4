package stage

import (
	"bytes"
	"context"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/archive"
	"berth.dev/berth/service/internal/bucket"
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/restore/controllercontext"
	"berth.dev/berth/service/internal/secretbox"
)

// transfer is one copy from a bucket to a store. It outlives the pass that started it.
type transfer struct {
	source   bucket.Bucket
	location string
	backup   *controllercontext.Backup

	store      etcd.Store
	tenant     types.NamespacedName
	id, prefix string
	sealWith   secretbox.Key
}

func (t transfer) run(ctx context.Context) (struct{}, error) {
	if err := t.store.Grant(ctx, t.tenant, t.id); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, t.store.Stage(ctx, t.id, t.prefix, func(put etcd.Put) error { return t.stream(ctx, put) })
}

func (t transfer) stream(ctx context.Context, put etcd.Put) error {
	keys, err := secretbox.Of(t.backup.Keys, t.backup.Record.Rotation.Encryption)
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonBackupDamaged, "the keys in the backup cannot be used (%w); restore another backup", err)
	}
	file, err := t.source.Get(ctx, t.location)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	replaced := chain.Invalid(v1alpha1.ReasonBackupDamaged, "%s was replaced after it had been verified; restore again once nothing writes to it", t.location)
	var size int64
	summary, err := archive.Read(file, t.source.Key(), func(archive.Header) error { return nil }, func(entry archive.Entry) error {
		// Only the size that was verified is known to fit the quota and the store.
		if size += int64(len(entry.Key) + len(entry.Value)); size > t.backup.Bytes {
			return replaced
		}
		return put(entry.Key, reseal(entry, keys, t.sealWith), entry.TTL)
	})
	if err == nil && summary.Checksum != t.backup.Checksum {
		return replaced
	}
	return err
}

// reseal moves a Secret to the tenant's present key. One that no key opens was
// unreadable when the backup was taken, and must not cost the tenant all the rest.
func reseal(entry archive.Entry, from secretbox.Keys, to secretbox.Key) []byte {
	if bytes.HasPrefix(entry.Key, []byte(secretbox.Secrets)) {
		if value, _, err := from.Reseal(entry.Value, to); err == nil {
			return value
		}
	}
	return entry.Value
}
