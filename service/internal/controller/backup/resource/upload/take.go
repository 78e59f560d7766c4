package upload

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/backup/source"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

var errUnknownKey = errors.New("a Secret is encrypted with a key that the keyring lacks")

// take makes one try.
func (j job) take(ctx context.Context, checkSecrets bool) (Result, error) {
	from, to, ok := j.open(ctx)
	if !ok {
		return Result{postponed: true}, nil
	}
	mark, err := from.Store.Mark(ctx, from.Record.ID)
	if err != nil {
		return Result{}, err
	}
	// A key is stored before it is used, so a keyring that is read after the revision opens the data.
	record, err := j.unmoved(ctx, from.Record)
	if err != nil {
		return Result{}, err
	}
	header := archive.Header{
		Time: time.Now().UTC().Truncate(time.Second), Store: mark.Store, Revision: mark.Seen, Record: record.Description, Keys: record.Keys,
		Spec: *from.Tenant.Accepted, Endpoint: from.Tenant.Status.Endpoint, Tunnel: from.Tenant.Status.Tunnel,
	}
	result := Result{tenantID: record.ID, version: record.Version, revision: mark.Seen}
	result.size, err = to.Put(ctx, j.location, func(w io.Writer) (err error) {
		result.summary, err = archive.Write(w, to.Key(), header, func(add func(archive.Entry) error) error {
			return j.copy(ctx, from, header, mark.Revision, checkSecrets, add)
		})
		return err
	})
	return result, err
}

// open drops its error, which readiness finds again and reports.
func (j job) open(ctx context.Context) (from source.Source, to bucket.Bucket, ok bool) {
	tenant, err := j.config.Sources.Tenant(ctx, j.tenant)
	if err == nil {
		to, err = j.config.Buckets.Open(ctx, j.tenant.Namespace, j.destination)
	}
	if err == nil {
		from, err = j.config.Sources.Open(ctx, tenant)
	}
	return from, to, err == nil && cmp.Or(j.id, from.Record.ID) == from.Record.ID
}

// copy fails before the file is complete unless what it read is still the tenant's data.
func (j job) copy(ctx context.Context, from source.Source, header archive.Header, stored int64, checkSecrets bool, add func(archive.Entry) error) error {
	keys, err := secretbox.Of(header.Keys, header.Record.Rotation.Encryption)
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonKeysMissing, "the keys of TenantCluster %s are damaged (%w); its own status says what to do", j.tenant, err)
	}
	empty := true
	err = from.Store.Snapshot(ctx, header.Record.Prefix, stored, func(key, value []byte, ttl int64) error {
		empty = false
		if name, isSecret := strings.CutPrefix(string(key), secretbox.Secrets); isSecret && bytes.HasPrefix(value, []byte(kmsPrefix)) {
			plain, err := j.decrypt(ctx, name, header.Revision)
			if err != nil {
				return err
			}
			value = keys[0].Seal(plain)
		} else if checkSecrets && isSecret {
			if _, _, err := keys.Open(value); err != nil {
				return errUnknownKey
			}
		}
		return add(archive.Entry{Key: key, Value: value, TTL: ttl})
	})
	if err != nil {
		return err
	} else if empty {
		return chain.Transient(v1alpha1.ReasonDataLost, "DataStore %s holds nothing under %s; see the status of TenantCluster %s",
			header.Record.DataStore, header.Record.Prefix, j.tenant)
	}
	_, err = j.unmoved(ctx, from.Record)
	return err
}

// kmsPrefix begins a value that a KMS plugin guards. Kubernetes ties such a value to its path in the store, which a restore changes.
const kmsPrefix = "k8s:enc:kms:"

func (j job) decrypt(ctx context.Context, path string, revision int64) ([]byte, error) {
	namespace, name, _ := strings.Cut(path, "/")
	plain, err := j.config.Secrets.StoredSecret(ctx, j.tenant, types.NamespacedName{Namespace: namespace, Name: name}, revision)
	if err != nil {
		return nil, chain.Transient(v1alpha1.ReasonBackupFailed,
			"only the API server can decrypt Secret %s, with its KMS plugin, and %v; back up TenantCluster %s while it is awake and Ready", path, err, j.tenant)
	}
	return plain, nil
}

// unmoved reads the keyring again, and fails if the data is no longer where it was, or a restore has claimed it.
func (j job) unmoved(ctx context.Context, was *tenantrecord.Record) (*tenantrecord.Record, error) {
	record, err := j.config.Sources.Record(ctx, j.tenant)
	if err == nil && (record == nil || record.Hold != nil || record.DataStore != was.DataStore || record.Prefix != was.Prefix) {
		return nil, chain.Transient(v1alpha1.ReasonBackupFailed, "TenantCluster %s was restored, moved or deleted during the backup", j.tenant)
	}
	return record, err
}
