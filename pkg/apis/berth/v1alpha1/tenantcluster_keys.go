package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	// NodeServingCAAnnotation is on a tenant's Node. It is the SHA-256 of the CA that signed the kubelet's serving certificate.
	NodeServingCAAnnotation = "berth.dev/serving-ca"

	// ConditionKubeletsVerified is True when every API server checks kubelets' certificates. It is absent without Nodes.
	ConditionKubeletsVerified = "KubeletsVerified"

	// ReasonNotRevocable says that a revocation has left kubeconfigs working which the cluster CA signed.
	ReasonNotRevocable = "NotRevocable"
	// ReasonSelfSignedKubelets says that some kubelet has no serving certificate from the cluster CA yet.
	ReasonSelfSignedKubelets = "SelfSignedKubelets"
	// ReasonCertificateRefused says that a kubelet asks for a serving certificate that it must not have.
	ReasonCertificateRefused = "CertificateRefused"
)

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

	// ServiceAccountKeySecretName names a Secret of this namespace with your own key for signing service account tokens: RSA or ECDSA in PEM,
	// as sa.key, tls.key or its only entry. To move to another, put it there and raise rotation.serviceAccount.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	ServiceAccountKeySecretName string `json:"serviceAccountKeySecretName,omitempty"`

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
	// FrontProxy replaces the CA with which aggregated API servers verify the API server.
	// +optional
	// +kubebuilder:validation:Minimum=0
	FrontProxy int32 `json:"frontProxy,omitempty"`
	// Tunnel replaces the CA of the tunnel.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Tunnel int32 `json:"tunnel,omitempty"`
	// StoreUser replaces the user that the API server connects to its store as.
	// +optional
	// +kubebuilder:validation:Minimum=0
	StoreUser int32 `json:"storeUser,omitempty"`
	// Kubeconfigs revokes every earlier kubeconfig at once, and issues a new one for the admin. Nodes are not affected.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Kubeconfigs int32 `json:"kubeconfigs,omitempty"`
}

// CertificatesStatus is the state of a tenant's certificates and keys.
type CertificatesStatus struct {
	// ExpiresAt is when the first of the tenant's leaf certificates expires.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// CAExpiresAt is when the current cluster CA expires.
	// +optional
	CAExpiresAt *metav1.Time `json:"caExpiresAt,omitempty"`

	// Rotation says how far the rotation of each key has come.
	// +optional
	Rotation RotationStatus `json:"rotation,omitzero"`
}

// RotationStatus says how far the rotation of each key has come.
type RotationStatus struct {
	// CA is the progress of the cluster CA's rotation.
	// +optional
	CA KeyRotation `json:"ca,omitzero"`

	// ServiceAccount is the progress of the service account key's rotation.
	// +optional
	ServiceAccount KeyRotation `json:"serviceAccount,omitzero"`

	// Encryption is the progress of the encryption key's rotation.
	// +optional
	Encryption KeyRotation `json:"encryption,omitzero"`
	// FrontProxy is the progress of the front-proxy CA's rotation.
	// +optional
	FrontProxy KeyRotation `json:"frontProxy,omitzero"`
	// Tunnel is the progress of the tunnel CA's rotation.
	// +optional
	Tunnel KeyRotation `json:"tunnel,omitzero"`
	// StoreUser is the progress of the store user's rotation.
	// +optional
	StoreUser KeyRotation `json:"storeUser,omitzero"`
	// Kubeconfigs is the progress of a revocation of kubeconfigs. Its only stage is Dropping.
	// +optional
	Kubeconfigs KeyRotation `json:"kubeconfigs,omitzero"`
	// ClusterCAKubeconfigs is set while kubeconfigs that the cluster CA signed, as under Berth 0.2.0, may still work.
	// No revocation ends those, and a rotation of the CA does. It is Issuing, Valid or Ending.
	// +optional
	ClusterCAKubeconfigs ClusterCAKubeconfigs `json:"clusterCAKubeconfigs,omitempty"`
	// UnverifiedKubelets is true while the API server takes a kubelet's certificate unchecked.
	// +optional
	UnverifiedKubelets bool `json:"unverifiedKubelets,omitempty"`
}

// ClusterCAKubeconfigs says how far a tenant has come from kubeconfigs that cannot be revoked.
type ClusterCAKubeconfigs string

// The steps away from such kubeconfigs, in order. After the last there are none.
const (
	// ClusterCAIssuing lasts until every control plane pod trusts the client CA.
	ClusterCAIssuing ClusterCAKubeconfigs = "Issuing"
	// ClusterCAValid says that no more are issued, and that the earlier ones work.
	ClusterCAValid ClusterCAKubeconfigs = "Valid"
	// ClusterCAEnding says that they end with the rotation of the CA that is under way.
	ClusterCAEnding ClusterCAKubeconfigs = "Ending"
)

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
	// StageServing leaves the API server's own certificates to the new CA alone. Other keys skip it.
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

// Encryption says how Secrets are encrypted in the store.
type Encryption struct {
	// KMSSocket is the socket in /shared on which a sidecar serves the KMS v2 API, such as /shared/kms.sock. That plugin then
	// guards each Secret that is written. It can be added to a new or hibernated tenant, and never removed.
	// +optional
	// +kubebuilder:validation:MaxLength=100
	KMSSocket string `json:"kmsSocket,omitempty"`
}
