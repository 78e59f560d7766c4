package deletedtenant

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// undelete puts the keyring back as a retained one, and makes the TenantCluster that takes it up. Each step can be done
// again. No tenant of the name starts until the last, so one that Git applies meanwhile gets the old data too.
func (r *reconciler) undelete(ctx context.Context, s *state, record *tenantrecord.Record) error {
	switch tenant := s.tenant; {
	case s.namespace == nil || s.namespace.DeletionTimestamp != nil:
		return r.abandon(ctx, record)
	case tenant != nil && tenant.DeletionTimestamp != nil:
		return waiting("waiting for the newer tenant %s to be deleted", tenant.Name)
	case tenant != nil && tenant.UID == record.Kept.Replaces:
		return r.deleteNewer(ctx, record, tenant)
	case s.damaged != nil, s.occupied(record) && (s.named.Kept == nil || s.named.Hold != nil):
		// Another tenant took the name in the instant before this began.
		return r.abandon(ctx, record)
	case s.occupied(record):
		return r.setAside(ctx, s.named)
	}
	if err := r.takeName(ctx, s, record); err != nil {
		return err
	}
	if err := r.restoreBackupKey(ctx, record); err != nil {
		return err
	}
	back := *record.Kept
	back.Cause, back.Until, back.Action, back.Replaces = v1alpha1.KeptRetained, nil, "", ""
	record.NamespaceUID = s.namespace.UID
	err := r.records.Save(ctx, record)
	if err == nil && s.named == nil {
		_, err = r.records.Keep(ctx, record, back)
	}
	if err != nil {
		return err
	}
	if s.tenant == nil {
		if err := r.create(ctx, record); client.IgnoreAlreadyExists(err) != nil {
			return microerror.Mask(fmt.Errorf("cannot create TenantCluster %s: %w", s.name, err))
		}
	}
	if record.Aside() {
		return r.records.Remove(ctx, record)
	}
	record.Kept = &back
	return r.records.Save(ctx, record)
}

// abandon ends an undeletion that cannot go on. The data stays kept.
func (r *reconciler) abandon(ctx context.Context, record *tenantrecord.Record) error {
	record.Kept.Action, record.Kept.Replaces = "", ""
	return r.records.Save(ctx, record)
}

// deleteNewer makes sure that the tenant is kept, since its erasure was not what was asked for.
func (r *reconciler) deleteNewer(ctx context.Context, record *tenantrecord.Record, tenant *v1alpha1.TenantCluster) error {
	if tenantstate.Asked(tenant).DeletionProtection {
		return r.abandon(ctx, record)
	}
	if tenantstate.Asked(tenant).DeletionPolicy == v1alpha1.DeletionPolicyPurge {
		before := tenant.DeepCopy()
		tenant.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
		if err := r.Objects.Client.Patch(ctx, tenant, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return microerror.Mask(err)
		}
	}
	return microerror.Mask(client.IgnoreNotFound(r.Objects.Client.Delete(ctx, tenant, client.Preconditions{UID: &tenant.UID})))
}

// setAside moves a retained keyring out of its name's Secret. It still has no end.
func (r *reconciler) setAside(ctx context.Context, retained *tenantrecord.Record) error {
	kept := *retained.Kept
	kept.Cause = v1alpha1.KeptDeleted
	if _, err := r.records.Keep(ctx, retained, kept); err != nil {
		return err
	}
	return r.records.Remove(ctx, retained)
}

// takeName has the store record the ID under the tenant's name again.
func (r *reconciler) takeName(ctx context.Context, s *state, record *tenantrecord.Record) error {
	store, err := etcd.OpenHolder(ctx, r.Objects, r.Stores, record.DataStore)
	if err != nil {
		return err
	}
	recorded, err := store.Find(ctx, s.name)
	if err != nil {
		return err
	}
	// A tenant that is waiting for this one may have got as far as a record of its own.
	if s.tenant != nil && recorded == s.tenant.Status.ID && recorded != "" && recorded != record.ID {
		if hasData, err := store.HasData(ctx, recorded); err != nil {
			return err
		} else if !hasData {
			if err := store.Erase(ctx, s.name); err != nil {
				return err
			}
		}
	}
	return store.Rename(ctx, record.ID, record.AsideName(), s.name)
}

// restoreBackupKey overwrites nothing. Beside a Secret of the old name with another key, the old key gets the tenant's ID in its name.
func (r *reconciler) restoreBackupKey(ctx context.Context, record *tenantrecord.Record) error {
	key := record.BackupKey
	if key == nil {
		return nil
	}
	for _, name := range []string{key.SecretName, naming.Label(key.SecretName, 50) + "-" + record.ID} {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace, Name: name}}
		err := r.Objects.Live.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		if apierrors.IsNotFound(err) {
			secret.Data = key.Data
			return microerror.Mask(r.Objects.Client.Create(ctx, secret))
		}
		maps.DeleteFunc(secret.Data, func(entry string, _ []byte) bool { return key.Data[entry] == nil })
		if err != nil || maps.EqualFunc(secret.Data, key.Data, bytes.Equal) {
			return microerror.Mask(err)
		}
	}
	return nil
}

func (r *reconciler) create(ctx context.Context, record *tenantrecord.Record) error {
	tenant := tenantOf(record)
	if record.Kept.WrittenSpec == nil {
		return r.Objects.Client.Create(ctx, tenant)
	}
	tenant.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("TenantCluster"))
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(tenant)
	if err != nil {
		return err
	}
	fields["spec"] = record.Kept.WrittenSpec
	return r.Objects.Client.Create(ctx, &unstructured.Unstructured{Object: fields})
}

// tenantOf returns the TenantCluster that was deleted, or the least one that takes up data whose spec was not kept.
func tenantOf(record *tenantrecord.Record) *v1alpha1.TenantCluster {
	kept := record.Kept
	tenant := &v1alpha1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: record.Namespace, Name: record.Name, Labels: maps.Clone(kept.Labels), Annotations: maps.Clone(kept.Annotations)},
		Spec:       v1alpha1.TenantClusterSpec{Version: record.Version, Network: record.Network, DeletionPolicy: v1alpha1.DeletionPolicyRetain},
	}
	if kept.Spec != nil {
		kept.Spec.DeepCopyInto(&tenant.Spec)
	}
	return tenant
}
