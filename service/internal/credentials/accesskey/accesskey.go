// Package accesskey describes the credential of a TenantAccess, for the controller that issues it and the one that has a tenant trust it.
//
// Each credential has a CA of its own, which the API server trusts for as long as the TenantAccess exists. So its end depends on nothing
// inside the tenant, and holds whatever groups it names.
package accesskey

import (
	"cmp"
	"context"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// The keys of the Secret, beside the kubeconfig and the pair [Client].
const (
	// CA is the certificate of the credential's CA.
	CA = "client-ca.v1.crt"
	// Epoch is the value of [EpochOf] when the credential was issued.
	Epoch  = "epoch.v1"
	Client = "tls"
)

// MaxPerTenant keeps the list of CAs within what a TLS handshake can carry.
const MaxPerTenant = 200

// ID identifies a TenantAccess. No later one of the same name has it.
func ID(access *v1alpha1.TenantAccess) string { return naming.Digest(12, access.UID) }

// Group is the group that only this credential has. Its role is bound to that, so the binding gives nothing to another of the same user.
func Group(access *v1alpha1.TenantAccess) string { return "berth:access:" + ID(access) }

// CAPrefix begins the name of each CA that the TenantAccess has had. Whoever connects sees those names, so they tell nothing of the holder.
func CAPrefix(access *v1alpha1.TenantAccess) string { return "berth-access-" + ID(access) + "-" }

// Owner marks the Secret.
func Owner(access *v1alpha1.TenantAccess) owned.Owner {
	return owned.Owner{Label: v1alpha1.AccessIDLabel, ID: ID(access), Reference: metav1.NewControllerRef(access, v1alpha1.GroupVersion.WithKind("TenantAccess"))}
}

// Secret names the Secret.
func Secret(access *v1alpha1.TenantAccess) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: access.Namespace, Name: access.Name + "-access"}
}

// DefaultTTL holds unless a policy allows less.
const DefaultTTL = 8 * time.Hour

// End is when the credential ends. Without a ttl, that is settled once, in the status.
func End(access *v1alpha1.TenantAccess) time.Time {
	if access.Spec.TTL == nil && access.Status.ExpiresAt != nil {
		return access.Status.ExpiresAt.Time
	}
	return access.CreationTimestamp.Add(cmp.Or(access.Spec.TTL, &metav1.Duration{Duration: DefaultTTL}).Duration).Truncate(time.Second)
}

// EpochOf changes with all that ends a tenant's kubeconfigs: a revocation, a rotation of its CA, and another tenant taking its name.
func EpochOf(record *tenantrecord.Record) string {
	rotation := record.Rotation
	return naming.Digest(12, record.ID, max(rotation.Kubeconfigs.Target, rotation.Kubeconfigs.Completed), rotation.CA.Completed)
}

// Issued returns the content of the Secret if it holds a credential of the record's epoch, and otherwise nil. It reads the cache.
func Issued(ctx context.Context, reader client.Reader, access *v1alpha1.TenantAccess, record *tenantrecord.Record) (pki.Bundle, error) {
	secret := &corev1.Secret{ObjectMeta: Secret(access)}
	if err := reader.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
		return nil, microerror.Mask(client.IgnoreNotFound(err))
	}
	// An API server reads no part of a file of CAs in which one is damaged.
	ca := pki.First(secret.Data[CA])
	if !Owner(access).Controls(secret) || string(secret.Data[Epoch]) != EpochOf(record) || ca == nil {
		return nil, nil
	}
	secret.Data[CA] = ca
	return secret.Data, nil
}

// CredentialID stands for the credential of [Issued].
func CredentialID(issued pki.Bundle) string { return naming.Digest(12, issued[CA]) }
