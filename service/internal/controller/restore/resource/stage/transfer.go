package stage

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/source"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/etcd"
)

// transfer is one copy from a source to a store. It outlives the pass that started it.
type transfer struct {
	source source.Source
	backup *controllercontext.Backup
	// foreign is true if a tenant with other keys wrote the data.
	foreign bool

	store      etcd.Store
	tenant     types.NamespacedName
	id, prefix string
	sealWith   secretbox.Key
	// previous is nil unless the store that the tenant has used can be asked.
	previous etcd.Store
	now      time.Time
}

func (t transfer) run(ctx context.Context) (struct{}, error) {
	if err := t.store.Raise(ctx, t.id, t.prefix, t.floor(ctx)); err != nil {
		return struct{}{}, err
	} else if err := t.store.Claim(ctx, t.tenant, t.id); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, t.store.Stage(ctx, t.id, t.prefix, func(put etcd.Put) error { return t.stream(ctx, put) })
}

func (t transfer) stream(ctx context.Context, put etcd.Put) error {
	keys, err := secretbox.Of(t.backup.Keys, t.backup.Record.Rotation.Encryption)
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonBackupDamaged, "the keys in the backup cannot be used (%w); restore another backup", err)
	}
	convert := conversion{from: keys, to: t.sealWith, foreign: t.foreign}
	replaced := chain.Invalid(v1alpha1.ReasonBackupDamaged, "%s was replaced after it had been verified; restore again once nothing writes to it", t.source)
	var size int64
	summary, err := t.source.Read(ctx, func(archive.Header) error { return nil }, func(entry archive.Entry) error {
		// Only the size that was verified is known to fit the quota and the store.
		if size += int64(len(entry.Key) + len(entry.Value)); size > t.backup.Bytes {
			return replaced
		}
		if value, ok := convert.apply(entry); ok {
			return put(entry.Key, value, entry.TTL)
		}
		return nil
	})
	if err == nil && summary.Checksum != t.backup.Checksum {
		return replaced
	}
	return err
}

// writesPerSecond is more than a store sustains, so it bounds the revisions that clients saw after a backup was taken.
const writesPerSecond = 1000

// floor is above every revision that the tenant's clients may hold. One that holds a resourceVersion from the future waits in silence.
// A managed store begins at its creation time in microseconds, so the present time covers one that is lost.
func (t transfer) floor(ctx context.Context) int64 {
	writes := int64(max(t.now.Sub(t.backup.Time), 0)/time.Second) * writesPerSecond
	floor := max(t.now.UnixMicro(), min(t.backup.Revision, math.MaxInt64-writes)+writes)
	if t.previous != nil {
		if mark, err := t.previous.Mark(ctx, t.id); err == nil {
			return max(floor, mark.Seen)
		}
	}
	return floor
}
