package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Certificates shapes a tenant's certificates, and starts rotations of its keys.
type Certificates struct {
	// LeafLifetime is how long the control plane's certificates and the admin kubeconfig last: from 2m
	// to 87600h. The default is 8760h. They are renewed at two thirds of it, which replaces the pods.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?[hms])+$') && duration(self) >= duration('2m') && duration(self) <= duration('87600h')",message="must be from 2m to 87600h, in hours, minutes and seconds, such as 720h"
	LeafLifetime *metav1.Duration `json:"leafLifetime,omitempty"`

	// CASecretName names a Secret of this namespace with a CA of your own, as tls.crt and tls.key or
	// as ca.crt and ca.key. Berth never changes it. To move to another, put it there and raise rotation.ca.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	CASecretName string `json:"caSecretName,omitempty"`

	// ServiceAccountOverlap is how long tokens of the old key stay valid in a rotation, if the tenant has
	// Nodes. The default is 25h, since a kubelet replaces each token within a day.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]+([.][0-9]+)?[hms])+$') && duration(self) <= duration('87600h')",message="must be at most 87600h, in hours, minutes and seconds, such as 25h"
	ServiceAccountOverlap *metav1.Duration `json:"serviceAccountOverlap,omitempty"`

	// Rotation starts the rotation of a key when its number is raised.
	// +optional
	Rotation Rotation `json:"rotation,omitzero"`
}

// Rotation holds a counter for each key. A rotation that has begun always runs to its end.
type Rotation struct {
	// CA replaces the cluster CA. Each node that was joined by hand must be moved with "berth rotate-node".
	// +optional
	// +kubebuilder:validation:Minimum=0
	CA int32 `json:"ca,omitempty"`

	// ServiceAccount replaces the key that signs service account tokens.
	// +optional
	// +kubebuilder:validation:Minimum=0
	ServiceAccount int32 `json:"serviceAccount,omitempty"`

	// Encryption replaces the key that encrypts Secrets in the store.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Encryption int32 `json:"encryption,omitempty"`
}

// CertificatesStatus is the state of a tenant's certificates and keys.
type CertificatesStatus struct {
	// ExpiresAt is when the first of the leaves ends.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// CAExpiresAt is when the CA that signs now ends.
	// +optional
	CAExpiresAt *metav1.Time `json:"caExpiresAt,omitempty"`

	// Rotation says how far the rotation of each key has come.
	// +optional
	Rotation RotationStatus `json:"rotation,omitzero"`
}

// RotationStatus says how far the rotation of each key has come.
type RotationStatus struct {
	// CA is the cluster CA's.
	// +optional
	CA KeyRotation `json:"ca,omitzero"`

	// ServiceAccount is the service account key's.
	// +optional
	ServiceAccount KeyRotation `json:"serviceAccount,omitzero"`

	// Encryption is the encryption key's.
	// +optional
	Encryption KeyRotation `json:"encryption,omitzero"`
}

// RotationStage is a step in the rotation of a key. Each but Moving ends when the control plane pods have been replaced.
type RotationStage string

// The stages of a rotation, in order.
const (
	// StageTrusting adds the new key to those that are accepted.
	StageTrusting RotationStage = "Trusting"
	// StageSigning makes the new key the one that signs or encrypts.
	StageSigning RotationStage = "Signing"
	// StageMoving waits until nothing needs the old key: nodes have moved, tokens are replaced, or Secrets are rewritten.
	StageMoving RotationStage = "Moving"
	// StageServing puts the API server's own certificates under the new CA. Other keys skip it.
	StageServing RotationStage = "Serving"
	// StageDropping removes the old key.
	StageDropping RotationStage = "Dropping"
)

// KeyRotation says how far the rotation of one key has come.
type KeyRotation struct {
	// Completed is the highest number in spec.certificates.rotation that has been carried out.
	// +optional
	Completed int32 `json:"completed,omitempty"`

	// Target is the number that is being carried out.
	// +optional
	Target int32 `json:"target,omitempty"`

	// Stage is Trusting, Signing, Moving, Serving or Dropping. It is empty between rotations.
	// +optional
	Stage RotationStage `json:"stage,omitempty"`

	// Since is when the stage began.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
}
