package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantAccess is one credential for a tenant. It ends when its time is up, or when this object is deleted.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 200",message="the name must be at most 200 characters long"
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="User",type=string,JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.clusterRole`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantAccess struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says whom the credential is for. It cannot be changed.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; create another TenantAccess, and delete this one"
	// +required
	Spec TenantAccessSpec `json:"spec"`

	// Status names the kubeconfig.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantAccessStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (a *TenantAccess) GetConditions() []metav1.Condition { return a.Status.Conditions }

// SetConditions replaces the status conditions.
func (a *TenantAccess) SetConditions(conditions []metav1.Condition) { a.Status.Conditions = conditions }

// TenantAccessSpec describes a credential.
type TenantAccessSpec struct {
	// ClusterName names a TenantCluster of this namespace.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be a name of lower-case letters, digits, '-' and '.', with no spaces"
	ClusterName string `json:"clusterName"`

	// User is the holder's name in the tenant, and in its audit log.
	// +required
	// +kubebuilder:validation:XValidation:rule="!(self.lowerAscii() in ['berth-admin', 'berth-operator', 'berth-tunnel', 'kube-apiserver-kubelet-client'])",message="is reserved for Kubernetes or Berth; choose another name"
	User AccessName `json:"user"`

	// Groups are the holder's groups in the tenant.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Groups []AccessName `json:"groups,omitempty"`

	// ClusterRole names a ClusterRole of the tenant, such as view, edit or cluster-admin. It is bound to this credential alone, in all
	// namespaces. Without one, the holder has the rights that the tenant's own bindings give to the user and the groups.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][-A-Za-z0-9.:_]*$')",message="must be the name of a ClusterRole, such as view"
	ClusterRole string `json:"clusterRole,omitempty"`

	// TTL is how long after this object's creation the credential ends. The default is 8h, or a policy's maxTTL if that is shorter.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') && duration(self) >= duration('1s') && duration(self) <= duration('720h')",message="must be a duration of at least 1s and at most 720h in the units s, m and h, such as 8h"
	TTL *metav1.Duration `json:"ttl,omitempty"`
}

// AccessName is a user or a group.
// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:XValidation:rule=`self.matches('^[^\\pC\\pZ]([^\\pC]*[^\\pC\\pZ])?$')`,message="must be printable text, with no space before or after it"
// +kubebuilder:validation:XValidation:rule="!self.matches('^(?i)(system|kubeadm|berth) *:')",message="is reserved for Kubernetes or Berth; choose another name, and give it rights with clusterRole"
type AccessName string

// TenantAccessStatus is the state of a credential.
type TenantAccessStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ExpiresAt is when the credential ends. The object stays, so that a tool which applies it again does not renew it.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// KubeconfigSecretName names the Secret whose key "value" holds the kubeconfig. It is this object's name, followed by -access.
	// +optional
	KubeconfigSecretName string `json:"kubeconfigSecretName,omitempty"`

	// CredentialID stands for the credential that the tenant was last seen to accept. It changes when a revocation or a CA rotation replaces that.
	// +optional
	CredentialID string `json:"credentialID,omitempty"`
}

// TenantAccessList is a list of TenantAccesses.
//
// +kubebuilder:object:root=true
type TenantAccessList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantAccess `json:"items"`
}

// AccessIDLabel marks the Secret of a TenantAccess.
const AccessIDLabel = "berth.dev/access-id"

// Reasons that name a fault of a TenantAccess. docs/troubleshooting.md has an entry for each.
const (
	ReasonRoleNotFound    = "RoleNotFound"
	ReasonTooManyAccesses = "TooManyAccesses"
)

// ConditionAccessReady is True when a tenant has the roles of its TenantAccesses bound. It is absent without any.
const ConditionAccessReady = "AccessReady"
