package tenantrecord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
)

// Records reads and writes the records in Berth's namespace.
type Records struct {
	Objects   owned.Objects
	Namespace string

	withoutKeys bool
}

// Secret returns the name of a tenant's record, as an empty Secret.
func (k Records) Secret(tenant types.NamespacedName) *corev1.Secret {
	secret := &corev1.Secret{}
	secret.Namespace = k.Namespace
	secret.Name = "keys-" + naming.Label(tenant.Name, 30) + "-" + nameDigest(tenant)
	return secret
}

func nameDigest(tenant types.NamespacedName) string {
	return naming.Digest(32, tenant.Namespace, tenant.Name)
}

// Get returns a tenant's record, or nil if it has none. It refuses one that an earlier namespace of the same name left.
func (k Records) Get(ctx context.Context, tenant types.NamespacedName) (*Record, error) {
	record, err := k.OfName(ctx, tenant)
	if record == nil {
		return nil, err
	}
	namespace, err := k.NamespaceOf(ctx, tenant)
	if err != nil {
		return nil, err
	}
	if namespace != nil && !record.BelongsTo(namespace) {
		return nil, chain.Invalid(v1alpha1.ReasonOtherNamespace,
			"the name %s has data from an earlier namespace %s; choose another name, or ask the platform's admin to hand it over with "+
				"berth undelete %[1]s -n %[2]s, or to erase it with berth delete %[1]s -n %[2]s --purge --id %[3]s", tenant.Name, tenant.Namespace, record.ID)
	}
	return record, nil
}

// OfName is like Get, whichever namespace of that name the record belongs to.
func (k Records) OfName(ctx context.Context, tenant types.NamespacedName) (*Record, error) {
	secret := k.Secret(tenant)
	if found, err := k.Objects.Find(ctx, secret); !found {
		return nil, err
	}
	secret, err := k.whole(ctx, secret)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return decode(secret, tenant)
}

func decode(secret *corev1.Secret, tenant types.NamespacedName) (*Record, error) {
	record := &Record{Keys: maps.Clone(secret.Data), stored: secret}
	var err error
	for entry, into := range map[string]any{recordKey: &record.Description, keptKey: &record.Kept, backupKeyKey: &record.BackupKey} {
		if content, ok := record.Keys[entry]; ok {
			delete(record.Keys, entry)
			err = errors.Join(err, json.Unmarshal(content, into))
		}
	}
	switch {
	case record.Format > format:
		return nil, chain.Invalid(v1alpha1.ReasonKeysMissing,
			"Secret %s/%s has format %d, from a newer Berth; upgrade Berth", secret.Namespace, secret.Name, record.Format)
	case err != nil || record.ID == "" || record.Tenant() != tenant:
		return nil, chain.Invalid(v1alpha1.ReasonKeysMissing,
			"the key %s of Secret %s/%s does not describe %s; restore the Secret from a backup", recordKey, secret.Namespace, secret.Name, tenant)
	}
	return record, nil
}

func encode(record *Record) (map[string][]byte, error) {
	entries := map[string]any{recordKey: record.Description}
	if record.Kept != nil {
		entries[keptKey] = record.Kept
	}
	if record.BackupKey != nil {
		entries[backupKeyKey] = record.BackupKey
	}
	data := map[string][]byte{}
	maps.Copy(data, record.Keys)
	// Keys may come from a backup, which whoever has its key can write.
	delete(data, keptKey)
	delete(data, backupKeyKey)
	for entry, value := range entries {
		content, err := json.Marshal(value)
		if err != nil {
			return nil, microerror.Mask(err)
		}
		data[entry] = content
	}
	return data, nil
}

// Save stores record if it has changed. It fails if the Secret changed or appeared since Get.
func (k Records) Save(ctx context.Context, record *Record) (err error) {
	record.Format = format
	secret := k.secretOf(record)
	if record.stored != nil {
		secret = &corev1.Secret{ObjectMeta: *record.stored.ObjectMeta.DeepCopy(), Type: record.stored.Type, Immutable: record.stored.Immutable}
	} else if record.Kept == nil {
		if err := k.Bind(ctx, record); err != nil {
			return err
		}
	}
	if secret.Data, err = encode(record); err != nil {
		return err
	}
	if secret.Labels == nil {
		secret.Labels = map[string]string{}
	}
	maps.Copy(secret.Labels, owner(record.ID).Labels(Selector(record.DataStore)))
	if delete(secret.Labels, movingToLabel); record.MovingTo != "" {
		secret.Labels[movingToLabel] = storekey.ID(record.MovingTo)
	}
	if record.Aside() {
		secret.Labels[AsideLabel] = nameDigest(record.Tenant())
	}

	if record.stored == nil {
		err = k.Objects.Client.Create(ctx, secret)
	} else if !maps.EqualFunc(secret.Data, record.stored.Data, bytes.Equal) || !maps.Equal(secret.Labels, record.stored.Labels) {
		err = k.Objects.Client.Update(ctx, secret)
	}
	if err != nil {
		return microerror.Mask(fmt.Errorf("cannot store the keys in Secret %s/%s: %w", secret.Namespace, secret.Name, err))
	}
	record.stored = secret
	return nil
}

// Delete removes a tenant's record, even a damaged one.
func (k Records) Delete(ctx context.Context, tenant types.NamespacedName) error {
	return microerror.Mask(client.IgnoreNotFound(k.Objects.Client.Delete(ctx, k.Secret(tenant))))
}

// Remove deletes a stored record. It fails if the Secret has changed since it was read.
func (k Records) Remove(ctx context.Context, record *Record) error {
	unchanged := client.Preconditions{ResourceVersion: &record.stored.ResourceVersion}
	return microerror.Mask(client.IgnoreNotFound(k.Objects.Client.Delete(ctx, record.stored.DeepCopy(), unchanged)))
}

// TenantOf returns the tenant whose record a Secret is, and false for any other Secret.
func TenantOf(secret *corev1.Secret) (types.NamespacedName, bool) {
	var record Description
	if secret.Labels[owned.ComponentLabel] != Component || json.Unmarshal(secret.Data[recordKey], &record) != nil {
		return types.NamespacedName{}, false
	}
	return record.Tenant(), true
}

// Selector selects the records of the tenants on a store.
func Selector(store string) map[string]string {
	return map[string]string{owned.ComponentLabel: Component, v1alpha1.DataStoreIDLabel: storekey.ID(store)}
}

func owner(id string) owned.Owner { return owned.Owner{Label: v1alpha1.TenantIDLabel, ID: id} }
