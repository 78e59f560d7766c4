package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantRestore puts a tenant back to a backup, or makes the tenant from it. It runs once.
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
// +kubebuilder:validation:XValidation:rule="has(self.backupName) != has(self.source)",message="set exactly one of backupName and source"
type TenantRestoreSpec struct {
	// ClusterName names a TenantCluster of this namespace. One that does not exist is made from the backup's spec and keys.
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

	// DataStoreName names the DataStore to restore into. The default is the tenant's own, or for a new
	// tenant the least used one that can take the backup.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	DataStoreName string `json:"dataStoreName,omitempty"`
}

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

// The steps of a restore, in order. Until Starting, the tenant's old data is whole.
const (
	// RestoreVerifying reads the whole backup, and changes nothing.
	RestoreVerifying RestoreStep = "Verifying"
	// RestoreStopping waits for the tenant's pods to stop.
	RestoreStopping RestoreStep = "Stopping"
	// RestoreCopying writes the backup beside the old data.
	RestoreCopying RestoreStep = "Copying"
	// RestoreStarting drops the old data, and waits for the tenant to serve the new.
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

	// LeftIn names a DataStore that did not answer, and so keeps data that the restore would have erased.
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
