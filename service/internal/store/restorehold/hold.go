// Package restorehold has the lock by which one restore at a time owns a tenant.
package restorehold

import (
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Hold is a TenantRestore's claim on a tenant. Only that restore changes a record's DataStore and Prefix.
type Hold struct {
	// Name and UID are the TenantRestore's.
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
	// Previous is where the data was, if there was any. Target is where the restore puts it.
	Previous v1alpha1.Placement `json:"previous,omitzero"`
	Target   v1alpha1.Placement `json:"target,omitzero"`
	// Made is true if the restore made the tenant's record, which then goes when the restore is undone.
	Made bool `json:"made,omitempty"`
	// Switched is true once the record names the restored data.
	Switched bool `json:"switched,omitempty"`
	// Spec is that of the TenantCluster to create, so that a restore needs no bucket after the switch.
	Spec *v1alpha1.TenantClusterSpec `json:"spec,omitempty"`
}
