// Package placement says where a tenant's data is, and what becomes of data that no tenant uses.
package placement

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Data is where a tenant's data is, and what it binds the tenant to.
type Data struct {
	DataStore string `json:"dataStore"`
	Prefix    string `json:"prefix"`
	// Network is the one that the data was written for.
	Network v1alpha1.Network `json:"network"`
	// Version is the highest Kubernetes version that has run on the data.
	Version string `json:"version,omitempty"`
	// KMS is true once a plugin may have encrypted a Secret.
	KMS bool `json:"kms,omitempty"`
}

// Placement is the place as a status shows it.
func (d Data) Placement() v1alpha1.Placement {
	return v1alpha1.Placement{Name: d.DataStore, Prefix: d.Prefix}
}

// Kept describes data that no tenant uses, and holds what a deleted tenant needs to come back.
type Kept struct {
	Cause v1alpha1.KeptCause `json:"cause"`
	Since metav1.Time        `json:"since"`
	// Until is when the data is erased. Without it, the data stays.
	Until *metav1.Time `json:"until,omitempty"`
	// Bytes is the last measured size of the data.
	Bytes int64 `json:"bytes,omitempty"`
	// Restore is the UID of the TenantRestore that replaced the data.
	Restore types.UID `json:"restore,omitempty"`

	// These are from the deleted TenantCluster.
	Labels      map[string]string           `json:"labels,omitempty"`
	Annotations map[string]string           `json:"annotations,omitempty"`
	Spec        *v1alpha1.TenantClusterSpec `json:"spec,omitempty"`
	Template    *v1alpha1.TemplateCopy      `json:"template,omitempty"`
	Endpoint    v1alpha1.EndpointStatus     `json:"endpoint,omitzero"`
	Tunnel      v1alpha1.TunnelStatus       `json:"tunnel,omitzero"`
	// WrittenSpec is Spec with the false and empty fields that override the template. It is nil without one.
	WrittenSpec map[string]any `json:"writtenSpec,omitempty"`

	// Action is set once an undeletion or an erasure has begun. It is then carried to its end.
	Action v1alpha1.DeletedTenantAction `json:"action,omitempty"`
	// Replaces is the UID of the newer TenantCluster that an undeletion deletes.
	Replaces types.UID `json:"replaces,omitempty"`
}

// Undeleting reports whether the tenant is being brought back.
func (k *Kept) Undeleting() bool {
	return k != nil && (k.Action == v1alpha1.ActionUndelete || k.Action == v1alpha1.ActionReplace)
}
