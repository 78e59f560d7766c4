package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Backup says where a tenant's backups go, and when they are taken.
// +kubebuilder:validation:XValidation:rule="!has(self.schedule) || size(self.schedule) == 0 || has(self.destination)",message="a schedule needs a destination"
type Backup struct {
	// Schedule is a cron expression of five fields, in UTC, or one such as @daily. The first backup is
	// taken as soon as the tenant has data. Without a schedule, backups are taken only on request.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule,omitempty"`

	// Keep is how many complete scheduled backups are kept. Older ones are erased from the bucket. The default is 7.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Keep int32 `json:"keep,omitempty"`

	// Destination is where backups go, unless a TenantBackup names another.
	// +optional
	Destination *Destination `json:"destination,omitempty"`
}

// Destination is a place for backups, and the key that they are encrypted with.
type Destination struct {
	// S3 is a bucket of S3 or a compatible server.
	// +required
	S3 S3 `json:"s3"`

	// EncryptionSecretName names a Secret of this namespace whose entry "key", or whose only entry, is a
	// random text of at least 16 characters. Keep a copy outside the cluster: no backup opens without it.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	EncryptionSecretName string `json:"encryptionSecretName"`
}

// S3 is a bucket of S3 or a compatible server.
type S3 struct {
	// Endpoint is the server's URL, such as https://s3.example.com. The default is Amazon's.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Endpoint string `json:"endpoint,omitempty"`

	// Region is the bucket's region. The default is us-east-1.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Region string `json:"region,omitempty"`

	// Bucket names a bucket that exists.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Bucket string `json:"bucket"`

	// Prefix is the folder in the bucket under which backups are put.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Prefix string `json:"prefix,omitempty"`

	// CredentialsSecretName names a Secret of this namespace with AWS_ACCESS_KEY_ID and
	// AWS_SECRET_ACCESS_KEY. Optional entries: AWS_SESSION_TOKEN, and ca.crt to verify the server.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	CredentialsSecretName string `json:"credentialsSecretName"`
}

// BackupStatus is the state of a tenant's backups.
type BackupStatus struct {
	// LastScheduled is when the schedule last started a backup.
	// +optional
	LastScheduled *metav1.Time `json:"lastScheduled,omitempty"`

	// LastComplete is when the newest complete backup, scheduled or not, was taken.
	// +optional
	LastComplete *metav1.Time `json:"lastComplete,omitempty"`

	// Next is when the schedule starts the next one.
	// +optional
	Next *metav1.Time `json:"next,omitempty"`
}
