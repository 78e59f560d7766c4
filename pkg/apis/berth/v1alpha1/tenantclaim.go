package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantClaim gets one tenant of a TenantPool. No other claim has had that tenant, and it is erased when the claim is deleted.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Pool",type=string,JSONPath=`.spec.poolName`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Tenant",type=string,JSONPath=`.status.tenantName`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantClaim struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what is asked for.
	// +required
	Spec TenantClaimSpec `json:"spec"`

	// Status names the tenant and its kubeconfig.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantClaimStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (c *TenantClaim) GetConditions() []metav1.Condition { return c.Status.Conditions }

// SetConditions replaces the status conditions.
func (c *TenantClaim) SetConditions(conditions []metav1.Condition) { c.Status.Conditions = conditions }

// TenantClaimSpec describes a claim.
type TenantClaimSpec struct {
	// PoolName names a TenantPool of this namespace.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be a name of lower-case letters, digits, '-' and '.', with no spaces"
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; create another TenantClaim"
	PoolName string `json:"poolName"`

	// TTL is how long after its creation the claim is deleted. Raise it to keep the tenant for longer.
	// The default is the shortest of the template's ttl and the maxTTL of the namespace's policies. Without those, the claim has no end.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') && duration(self) >= duration('1s')",message="must be a duration of at least 1s in the units s, m and h, such as 1h"
	TTL *metav1.Duration `json:"ttl,omitempty"`
}

// TenantClaimStatus is what a claim has got.
type TenantClaimStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Expiring, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// TenantName names the TenantCluster. Once set, it never changes.
	// +optional
	TenantName string `json:"tenantName,omitempty"`

	// KubeconfigSecretName names the Secret whose key "value" holds the tenant's admin kubeconfig.
	// +optional
	KubeconfigSecretName string `json:"kubeconfigSecretName,omitempty"`

	// ExpiresAt is when the claim is deleted.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// DefaultTTL is what holds while spec.ttl is not set. It no longer changes once the claim has its tenant.
	// +optional
	DefaultTTL *metav1.Duration `json:"defaultTTL,omitempty"`
}

// TenantClaimList is a list of TenantClaims.
//
// +kubebuilder:object:root=true
type TenantClaimList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantClaim `json:"items"`
}
