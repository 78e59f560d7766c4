package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantPool keeps tenants ready, so that a TenantClaim gets one at once.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.size,statuspath=.status.unclaimed
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')",message="a pool's name begins those of its tenants, so it must start with a letter, have no dot, and be at most 40 characters long"
// +kubebuilder:printcolumn:name="Template",type=string,JSONPath=`.spec.templateName`
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.spec.size`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.ready`
// +kubebuilder:printcolumn:name="Claimed",type=integer,JSONPath=`.status.claimed`
// +kubebuilder:printcolumn:name="Waiting",type=integer,JSONPath=`.status.waiting`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantPool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the pool that is asked for.
	// +required
	Spec TenantPoolSpec `json:"spec"`

	// Status counts the pool's tenants.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantPoolStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (p *TenantPool) GetConditions() []metav1.Condition { return p.Status.Conditions }

// SetConditions replaces the status conditions.
func (p *TenantPool) SetConditions(conditions []metav1.Condition) { p.Status.Conditions = conditions }

// TenantPoolSpec describes a pool of tenants.
// +kubebuilder:validation:XValidation:rule="!has(self.maxSize) || self.maxSize >= self.size",message="maxSize counts the unclaimed tenants too, so it must be at least size"
type TenantPoolSpec struct {
	// TemplateName names the TenantTemplate of the tenants, which must have a version. Unclaimed tenants are replaced when it changes.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be a name of lower-case letters, digits, '-' and '.', with no spaces"
	TemplateName string `json:"templateName"`

	// Size is the number of unclaimed tenants to keep.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=200
	Size *int32 `json:"size,omitempty"`

	// MaxSize is the most tenants that the pool may have, claimed ones and those that are being deleted included. The default is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxSize *int32 `json:"maxSize,omitempty"`
}

// TenantPoolStatus counts a pool's tenants.
type TenantPoolStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Unclaimed is the number of tenants that no claim has had.
	// +optional
	// +kubebuilder:default=0
	Unclaimed int32 `json:"unclaimed,omitempty"`

	// Ready is the number of those that serve, and can run a pod if the template has workers.
	// +optional
	// +kubebuilder:default=0
	Ready int32 `json:"ready,omitempty"`

	// Claimed is the number of tenants that claims have.
	// +optional
	// +kubebuilder:default=0
	Claimed int32 `json:"claimed,omitempty"`

	// Waiting is the number of claims that have no tenant yet.
	// +optional
	// +kubebuilder:default=0
	Waiting int32 `json:"waiting,omitempty"`
}

// TenantPoolList is a list of TenantPools.
//
// +kubebuilder:object:root=true
type TenantPoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantPool `json:"items"`
}

// Labels of a pool's tenants. Only the operator may set them.
const (
	// TenantPoolLabel holds the name of the TenantPool that made the tenant.
	TenantPoolLabel = "berth.dev/tenant-pool"
	// TenantClaimLabel holds the UID of the TenantClaim that got the tenant. It is never removed.
	TenantClaimLabel = "berth.dev/tenant-claim"
)

// Reasons of pools and claims. docs/troubleshooting.md has an entry for each.
const (
	ReasonPoolNotFound = "PoolNotFound"
	ReasonPoolEmpty    = "PoolEmpty"
	ReasonPoolFull     = "PoolFull"
)
