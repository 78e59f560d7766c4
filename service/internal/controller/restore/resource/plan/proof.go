package plan

import (
	"bytes"
	"context"
	"errors"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/archive"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

var errProven = errors.New("the keys are those of the data")

// proven returns the first of the prefixes whose data was written with the backup's keys. With no keyring to go by,
// a name and an ID prove nothing: the namespace may be a new one, and whoever has a backup key can write any ID.
func (r *Resource) proven(ctx context.Context, cc *controllercontext.Context, present tenantrecord.Description, prefixes []string) (string, error) {
	namespace, err := r.config.Records.NamespaceOf(ctx, cc.TenantName())
	if err != nil {
		return "", err
	}
	for _, record := range cc.Aside {
		if record.ID == present.ID && namespace != nil && !record.BelongsTo(namespace) {
			return "", chain.Invalid(v1alpha1.ReasonOtherNamespace,
				"the name %s has data from an earlier namespace %s; restore under another name, or ask the platform's admin to erase that data", record.Name,
				record.Namespace)
		}
	}
	if len(prefixes) == 0 {
		return "", nil
	}
	store, err := r.config.Stores.Open(ctx, present.DataStore)
	if err != nil {
		return "", err
	}
	for _, prefix := range prefixes {
		if err := seekProof(ctx, store, present.ID, prefix, cc.Backup.Header); errors.Is(err, errProven) {
			return prefix, nil
		} else if err != nil {
			return "", err
		}
	}
	return "", chain.Invalid(v1alpha1.ReasonForeignBackup,
		"DataStore %s holds data of the name %s (ID %s) that was written with neither the backup's CA nor its encryption key; "+
			"restore a backup from after the last rotation, or restore under another name", present.DataStore, cc.TenantName(), present.ID)
}

// seekProof returns errProven if the data publishes the backup's CA, whose private key has been checked, or has a Secret that the backup's keys open.
func seekProof(ctx context.Context, store etcd.Store, id, prefix string, backup archive.Header) error {
	mark, err := store.Mark(ctx, id)
	if err != nil {
		return err
	}
	err = store.Snapshot(ctx, prefix+"/configmaps/kube-public", mark.Revision, func(name, value []byte, _ int64) error {
		if string(name) == "/kube-root-ca.crt" && bytes.Contains(value, backup.Keys.Pair(keyring.CA).Cert) {
			return errProven
		}
		return nil
	})
	if err != nil {
		return err
	}
	keys, err := secretbox.Of(backup.Keys, backup.Record.Rotation.Encryption)
	if err != nil {
		return err
	}
	return store.Snapshot(ctx, prefix+"/secrets", mark.Revision, func(_, value []byte, _ int64) error {
		if _, by, err := keys.Open(value); err == nil && by.Number != 0 {
			return errProven
		}
		return nil
	})
}
