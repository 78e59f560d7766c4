package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantBackup is one backup of one tenant: its data at one revision, its keys and its spec. It outlives the tenant.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Objects",type=integer,JSONPath=`.status.objects`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Location",type=string,JSONPath=`.status.location`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the backup that is asked for.
	// +required
	Spec TenantBackupSpec `json:"spec"`

	// Status is how far the backup has come.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantBackupStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (b *TenantBackup) GetConditions() []metav1.Condition { return b.Status.Conditions }

// SetConditions replaces the status conditions.
func (b *TenantBackup) SetConditions(conditions []metav1.Condition) { b.Status.Conditions = conditions }

// TenantBackupSpec describes a backup.
// +kubebuilder:validation:XValidation:rule="self.clusterName == oldSelf.clusterName && has(self.destination) == has(oldSelf.destination) && (!has(self.destination) || self.destination == oldSelf.destination)",message="only deletionPolicy can be changed; create another TenantBackup"
type TenantBackupSpec struct {
	// ClusterName names a TenantCluster of this namespace.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClusterName string `json:"clusterName"`

	// Destination is where the backup goes. The default is the tenant's spec.backup.destination.
	// +optional
	Destination *Destination `json:"destination,omitempty"`

	// DeletionPolicy says what happens to the file in the bucket when this object is deleted.
	// Retain keeps it, so that the loss of a namespace loses no backup. Delete and Purge erase it.
	// +optional
	// +kubebuilder:default=Retain
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// TaskPhase is the state of a backup or restore in one word.
type TaskPhase string

// The phases of a backup or restore. Complete and Failed are final.
const (
	TaskPending  TaskPhase = "Pending"
	TaskRunning  TaskPhase = "Running"
	TaskComplete TaskPhase = "Complete"
	TaskFailed   TaskPhase = "Failed"
)

// TaskStatus is what the status of a backup and of a restore have in common.
type TaskStatus struct {
	// Phase is Pending, Running, Complete or Failed.
	// +optional
	Phase TaskPhase `json:"phase,omitempty"`

	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused. Ready is True once the phase is Complete, and until then says why not.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// StartedAt is when the phase became Running.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`

	// FinishedAt is when the phase became Complete or Failed.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// Location is the backup's key in the bucket, prefix included. For a TenantRestore that is an undo, it is the prefix of the kept data.
	// +optional
	Location string `json:"location,omitempty"`

	// Destination is the bucket that holds it.
	// +optional
	Destination *Destination `json:"destination,omitempty"`

	// Version is the newest Kubernetes version that had run on the data.
	// +optional
	Version string `json:"version,omitempty"`

	// Revision is the store's revision at which the backup was taken.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// Objects is the number of keys in the backup.
	// +optional
	Objects int64 `json:"objects,omitempty"`

	// Checksum is the SHA-256 that the backup's last line holds.
	// +optional
	Checksum string `json:"checksum,omitempty"`
}

// Finished reports whether the phase is final.
func (s TaskStatus) Finished() bool { return s.Phase == TaskComplete || s.Phase == TaskFailed }

// TenantBackupStatus is how far a backup has come.
type TenantBackupStatus struct {
	TaskStatus `json:",inline"`

	// TenantID is the status.id of the tenant that is backed up. Once it is set, a later tenant of the same name is not taken for it.
	// +optional
	TenantID string `json:"tenantID,omitempty"`

	// Size is the size of the file in the bucket, in bytes.
	// +optional
	Size int64 `json:"size,omitempty"`
}

// TenantBackupList is a list of TenantBackups.
//
// +kubebuilder:object:root=true
type TenantBackupList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantBackup `json:"items"`
}
