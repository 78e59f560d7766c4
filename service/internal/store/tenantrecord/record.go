// Package tenantrecord stores what must outlive a TenantCluster: its ID, its keyring, the placement of its data, and a restore's hold.
// They share one Secret in Berth's own namespace, the keyring Secret, because a restore must switch them in one write.
// The Secret has no owner reference, and is the authority on a namespace and name: a tenant's status is only a copy.
package tenantrecord

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/restorehold"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	format    = 1
	recordKey = "tenant.json"
	// These entries of the Secret are no part of a backup. Each has its version in its name.
	keptKey      = "kept.v1.json"
	backupKeyKey = "backup-key.v1.json"
	// Component is the component label of a record's Secret.
	Component = "tenant-keys"
)

// Description is what must be known of a tenant to take up its data again.
type Description struct {
	Format    int    `json:"format"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	ID        string `json:"id"`
	// NamespaceUID tells the tenant's namespace from a later one of the same name. Save fills it in a new record.
	NamespaceUID types.UID `json:"namespaceUID,omitempty"`
	placement.Data
	// Origin is the ID that the tenant first had, if it was made from a backup.
	Origin string `json:"origin,omitempty"`
	// Rotation says which of the keys are in use. It belongs with them, and goes wherever they go.
	Rotation v1alpha1.RotationStatus `json:"rotation,omitzero"`
	// Hold, while it is set, keeps the tenant's pods stopped.
	Hold *restorehold.Hold `json:"hold,omitempty"`
	// MovingTo names a DataStore from the start of a move until Berth knows which of the two has the data.
	MovingTo string `json:"movingTo,omitempty"`
}

// Lineage is the same for a tenant and for all that were made from its backups.
func (r Description) Lineage() string { return cmp.Or(r.Origin, r.ID) }

// BackupKey is a copy of the user's Secret that opens a tenant's backups.
type BackupKey struct {
	SecretName string            `json:"secretName"`
	Data       map[string][]byte `json:"data"`
}

// Record is all that is stored of a tenant.
type Record struct {
	Description
	Keys pki.Bundle
	// Kept is set while no tenant uses the data.
	Kept *placement.Kept
	// BackupKey is here so that it outlives the tenant's namespace.
	BackupKey *BackupKey

	stored *corev1.Secret
}

// Keyring returns the keys, with the state of their rotations.
func (k *Record) Keyring() keyring.Keyring {
	return keyring.Keyring{Keys: k.Keys, Rotation: k.Rotation}
}

// Direct reports whether the tenant may still have pods of Berth 0.2.0, which reach etcd without the proxy.
func (k *Record) Direct() bool { return len(k.Keys.Pair(storekey.DirectClient).Cert) > 0 }

// Clone returns a copy whose keys and rotations can be changed apart.
func (k *Record) Clone() *Record {
	clone := *k
	clone.Keys = maps.Clone(k.Keys)
	return &clone
}

// Tenant is the namespace and name of the record's tenant.
func (r Description) Tenant() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}
