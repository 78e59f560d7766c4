package tenantrecord

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/store/placement"
)

// AsideLabel finds the records of a name that have Secrets of their own.
const AsideLabel = "berth.dev/kept-for"

// Aside reports whether the record has a Secret of its own. A retained one stays in the Secret of its name, for the next tenant to find.
func (k *Record) Aside() bool { return k.Kept != nil && k.Kept.Cause != v1alpha1.KeptRetained }

// GivesUpName reports whether a kept record's record in its store is to make way for a new tenant of the same name.
func (k *Record) GivesUpName() bool {
	return k.Kept.Cause == v1alpha1.KeptDeleted || k.Kept.Action == v1alpha1.ActionPurge
}

// AsideName is the name under which a store records the ID while the tenant's own name is free for another. No object can have it.
func (r Description) AsideName() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name + "@" + r.ID}
}

func (k Records) secretOf(record *Record) *corev1.Secret {
	secret := k.Secret(record.Tenant())
	if record.Aside() {
		secret.Name = "kept-" + naming.Label(record.Name, 30) + "-" + naming.Digest(32, record.Tenant(), record.Kept.Cause, record.Placement())
	}
	return secret
}

// Keep stores a copy of record as kept, in the Secret that the cause calls for, in place of an earlier copy of the same data.
// The copy has no hold, and belongs to the namespace that record names.
func (k Records) Keep(ctx context.Context, record *Record, kept placement.Kept) (*Record, error) {
	next := record.Clone()
	next.Kept, next.Hold, next.MovingTo, next.stored = &kept, nil, "", nil
	if record.Kept == nil {
		// Once it is kept, only the UID says whose it is.
		namespace, err := k.NamespaceOf(ctx, record.Tenant())
		if err != nil {
			return nil, err
		}
		if namespace != nil && (record.stored == nil || record.BelongsTo(namespace)) {
			next.NamespaceUID = namespace.UID
		}
	}
	secret := k.secretOf(next)
	if record.stored != nil && record.stored.Name == secret.Name {
		next.stored = record.stored
	} else if found, err := k.Objects.Find(ctx, secret); err != nil {
		return nil, err
	} else if found && next.Aside() {
		next.stored = secret
	}
	return next, k.Save(ctx, next)
}

// OfNameSelector selects what is kept of one namespace and name.
func OfNameSelector(tenant types.NamespacedName) map[string]string {
	return map[string]string{AsideLabel: nameDigest(tenant)}
}

// Aside lists the records of a name that have Secrets of their own, the newest first. It reads the cache.
func (k Records) Aside(ctx context.Context, tenant types.NamespacedName) ([]*Record, error) {
	var secrets corev1.SecretList
	if err := k.Objects.Client.List(ctx, &secrets, client.InNamespace(k.Namespace), client.MatchingLabels(OfNameSelector(tenant))); err != nil {
		return nil, microerror.Mask(err)
	}
	var records []*Record
	for i := range secrets.Items {
		// A damaged one must not hold up the others. It stays as it is, and still counts in its store's usage.
		if record, err := decode(&secrets.Items[i], tenant); err == nil && record.Aside() {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b *Record) int {
		return cmp.Or(b.Kept.Since.Compare(a.Kept.Since.Time), cmp.Compare(b.Prefix, a.Prefix))
	})
	return records, nil
}

// PurgeAll begins the erasure of those of the kept records that have an ID.
func (k Records) PurgeAll(ctx context.Context, kept []*Record, id string) error {
	for _, record := range kept {
		if record.ID == id {
			record.Kept.Action = v1alpha1.ActionPurge
			if err := k.Save(ctx, record); err != nil {
				return err
			}
		}
	}
	return nil
}

// Live returns Records that read from the API server, for decisions that a stale cache would make wrong.
func (k Records) Live() Records {
	k.Objects = k.Objects.Uncached()
	return k
}

// Exists reports whether the tenant of a name and an ID lives or can come back. It reads from the API server.
func (k Records) Exists(ctx context.Context, tenant types.NamespacedName, id string) (bool, error) {
	// A record that moves is made before it is removed, so one list sees it at least once.
	var secrets corev1.SecretList
	if err := k.Objects.Live.List(ctx, &secrets, client.InNamespace(k.Namespace), client.MatchingLabels{v1alpha1.TenantIDLabel: id}); err != nil {
		return false, microerror.Mask(err)
	}
	return slices.ContainsFunc(secrets.Items, func(secret corev1.Secret) bool {
		record, err := decode(&secret, tenant)
		if err != nil {
			return secret.Name == k.Secret(tenant).Name
		}
		return record.Kept == nil || record.Kept.Cause != v1alpha1.KeptReplaced
	}), nil
}
