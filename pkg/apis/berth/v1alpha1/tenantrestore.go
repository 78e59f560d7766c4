package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TenantRestore puts a tenant back to a backup, or makes the tenant from it, or undoes an earlier restore.
// It runs once, and fails if it has not begun to copy within an hour. The data that it replaces is kept for the grace period.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantRestore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the restore that is asked for. It cannot be changed.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; create another TenantRestore"
	Spec TenantRestoreSpec `json:"spec"`

	// Status is how far the restore has come.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantRestoreStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (r *TenantRestore) GetConditions() []metav1.Condition { return r.Status.Conditions }

// SetConditions replaces the status conditions.
func (r *TenantRestore) SetConditions(conditions []metav1.Condition) {
	r.Status.Conditions = conditions
}

// TenantRestoreSpec describes a restore.
// +kubebuilder:validation:XValidation:rule="[has(self.backupName), has(self.source), has(self.undo)].exists_one(set, set)",message="set exactly one of backupName, source and undo"
type TenantRestoreSpec struct {
	// ClusterName names a TenantCluster of this namespace. One that does not exist is made from the backup: under the
	// backup's own namespace and name with its keys and address, and under any other as a clone with new ones.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClusterName string `json:"clusterName"`

	// BackupName names a TenantBackup of this namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	BackupName string `json:"backupName,omitempty"`

	// Source names a backup in a bucket, for when its TenantBackup is gone.
	// +optional
	Source *BackupSource `json:"source,omitempty"`

	// Undo brings back the data that an earlier restore replaced. An empty object undoes the last one.
	// +optional
	Undo *Undo `json:"undo,omitempty"`

	// BackupTenantID is the ID of the tenant that the backup must be of. With it, a tenant takes a backup of
	// another one, such as an earlier tenant of its name, and keeps its own keys and address.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	BackupTenantID string `json:"backupTenantID,omitempty"`

	// CreateOnly makes the restore fail if the name has a tenant or retained data, so that it replaces nothing.
	// +optional
	CreateOnly bool `json:"createOnly,omitempty"`

	// DataStoreName names the DataStore to restore into. The default is the tenant's own, or for a new
	// tenant the least used one that can take the backup.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	DataStoreName string `json:"dataStoreName,omitempty"`

	// Quota is the spec.dataStore.quota of a tenant that the restore makes. The default is the backup's, up to 512Mi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('2Mi')) >= 0 && quantity(string(self)).compareTo(quantity('1Ti')) <= 0",message="must be from 2Mi to 1Ti, such as 512Mi"
	Quota *resource.Quantity `json:"quota,omitempty"`
}

// Undo chooses among the data that restores of a tenant have replaced.
type Undo struct {
	// Prefix is the status.previousDataStore.prefix of the restore to undo. The default is the last one's.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Prefix string `json:"prefix,omitempty"`
}

// Reasons for which a TenantRestore fails.
const (
	// ReasonRestoreExpired means that the restore had not begun to copy an hour after it was created.
	ReasonRestoreExpired = "Expired"
	// ReasonNothingToUndo means that the data which an undo asks for is not kept.
	ReasonNothingToUndo = "NothingToUndo"
	// ReasonSuperseded means that another restore took the tenant before it had served this one's data.
	ReasonSuperseded = "Superseded"
)

// BackupSource names a backup in a bucket.
type BackupSource struct {
	// Destination is the bucket, and the key that the backup was encrypted with.
	// +required
	Destination Destination `json:"destination"`

	// Location is the backup's key in the bucket, as its TenantBackup's status gave it, or s3://bucket/key.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Location string `json:"location"`
}

// RestoreStep is what a running restore does now.
type RestoreStep string

// The steps of a restore, in order. Until Starting, the tenant has its old data.
const (
	// RestoreVerifying reads the whole backup, and changes nothing.
	RestoreVerifying RestoreStep = "Verifying"
	// RestoreStopping waits for the tenant's pods to stop.
	RestoreStopping RestoreStep = "Stopping"
	// RestoreCopying writes the backup beside the old data.
	RestoreCopying RestoreStep = "Copying"
	// RestoreStarting waits for the tenant to serve the new data. The old is kept.
	RestoreStarting RestoreStep = "Starting"
)

// TenantRestoreStatus is how far a restore has come.
type TenantRestoreStatus struct {
	TaskStatus `json:",inline"`

	// Step is Verifying, Stopping, Copying or Starting. After a failure it is the step that failed.
	// +optional
	Step RestoreStep `json:"step,omitempty"`

	// DataStore says where the restored data goes.
	// +optional
	DataStore Placement `json:"dataStore,omitzero"`

	// PreviousDataStore says where the data was that the restore replaces.
	// +optional
	PreviousDataStore Placement `json:"previousDataStore,omitzero"`

	// Failures counts the failed tries of the step. Before Starting, the fifteenth ends the restore.
	// +optional
	Failures int32 `json:"failures,omitempty"`

	// RetryAt is when the step is tried again after a failure.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`

	// LeftIn names a DataStore that was down during the cleanup, and still holds a partial copy of the data or a record of the tenant.
	// +optional
	LeftIn string `json:"leftIn,omitempty"`
}

// TenantRestoreList is a list of TenantRestores.
//
// +kubebuilder:object:root=true
type TenantRestoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantRestore `json:"items"`
}
