package tenantrecord

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// NamespaceOf returns the namespace that now has the name of a tenant's, or nil.
func (k Records) NamespaceOf(ctx context.Context, tenant types.NamespacedName) (*corev1.Namespace, error) {
	name, namespace := client.ObjectKey{Name: tenant.Namespace}, &corev1.Namespace{}
	// One that the cache shows as being deleted may already have been made again.
	if err := k.Objects.Client.Get(ctx, name, namespace); client.IgnoreNotFound(err) != nil {
		return nil, microerror.Mask(err)
	} else if err == nil && namespace.DeletionTimestamp == nil {
		return namespace, nil
	}
	namespace = &corev1.Namespace{}
	if err := k.Objects.Live.Get(ctx, name, namespace); err != nil {
		return nil, microerror.Mask(client.IgnoreNotFound(err))
	}
	return namespace, nil
}

// Bind makes record belong to the namespace that now has its namespace's name. It does not save it.
func (k Records) Bind(ctx context.Context, record *Record) error {
	namespace, err := k.NamespaceOf(ctx, record.Tenant())
	if namespace != nil {
		record.NamespaceUID = namespace.UID
	}
	return err
}

// BelongsTo reports whether a stored record is this namespace's, and not an earlier one's of the same name.
func (k *Record) BelongsTo(namespace *corev1.Namespace) bool {
	made := k.stored.CreationTimestamp
	switch {
	case k.NamespaceUID == "" && k.Kept == nil:
		return !made.Before(&namespace.CreationTimestamp)
	case k.Kept == nil:
		// Only the platform's admin can have put it here after the namespace was made, as in restoring the management cluster.
		return k.NamespaceUID == namespace.UID || namespace.CreationTimestamp.Before(&made)
	default:
		return k.NamespaceUID == namespace.UID
	}
}
