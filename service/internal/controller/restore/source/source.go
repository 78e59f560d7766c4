// Package source reads what a restore copies: a backup in a bucket, or the data that an earlier restore replaced.
package source

import (
	"context"
	"fmt"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Source can be read any number of times. Its String names it in messages.
type Source interface {
	fmt.Stringer
	// Read gives the header, and then each entry. Errors of the callbacks are returned as they are.
	Read(ctx context.Context, header func(archive.Header) error, entry func(archive.Entry) error) (archive.Summary, error)
}

// File is a backup in a bucket.
type File struct {
	Bucket   bucket.Bucket
	Location string
}

func (f File) String() string { return f.Location }

// Read implements Source.
func (f File) Read(ctx context.Context, header func(archive.Header) error, entry func(archive.Entry) error) (archive.Summary, error) {
	file, err := f.Bucket.Get(ctx, f.Location)
	if err != nil {
		return archive.Summary{}, err
	}
	defer func() { _ = file.Close() }()
	return archive.Read(file, f.Bucket.Key(), header, entry)
}

// Replaced is the data that a restore has kept in a store. It has no checksum, since its Events go on expiring.
type Replaced struct {
	Store  etcd.Store
	Record *tenantrecord.Record
}

func (r Replaced) String() string { return "the data kept under " + r.Record.Prefix }

// Read implements Source. It reads at one revision, and nothing erases kept data while a restore holds its tenant.
func (r Replaced) Read(ctx context.Context, header func(archive.Header) error, entry func(archive.Entry) error) (summary archive.Summary, err error) {
	mark, err := r.Store.Mark(ctx, r.Record.ID)
	if err != nil {
		return summary, err
	}
	if err := header(archive.Header{Record: r.Record.Description, Keys: r.Record.Keys}); err != nil {
		return summary, err
	}
	err = r.Store.Snapshot(ctx, r.Record.Prefix, mark.Revision, func(key, value []byte, ttl int64) error {
		summary.Objects++
		summary.Bytes += int64(len(key) + len(value))
		return entry(archive.Entry{Key: key, Value: value, TTL: ttl})
	})
	if err == nil && summary.Objects == 0 {
		err = chain.Invalid(v1alpha1.ReasonNothingToUndo, "DataStore %s no longer holds %s; restore a backup", r.Record.DataStore, r)
	}
	return summary, err
}
