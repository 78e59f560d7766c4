package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TenantTemplate is a standard set-up for tenants. A running tenant keeps the revision that it has, until a FleetRollout brings it the next.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.tenant.version`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Tenants",type=integer,JSONPath=`.status.tenants`
// +kubebuilder:printcolumn:name="Outdated",type=integer,JSONPath=`.status.outdatedTenants`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is what the tenants get.
	// +required
	Spec TenantTemplateSpec `json:"spec"`

	// Status says whether the template is valid, and who uses it.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantTemplateStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (t *TenantTemplate) GetConditions() []metav1.Condition { return t.Status.Conditions }

// SetConditions replaces the status conditions.
func (t *TenantTemplate) SetConditions(conditions []metav1.Condition) {
	t.Status.Conditions = conditions
}

// TenantTemplateSpec is a standard set-up.
type TenantTemplateSpec struct {
	// Tenant is any part of a TenantCluster's spec. A tenant's own fields win. The Secrets and ConfigMaps that it names are those of each tenant's namespace.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.templateName)",message="a template cannot name another template"
	Tenant TenantClusterSpec `json:"tenant,omitzero"`

	// NodePools are made for each tenant, under a name that begins with the tenant's.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=4
	NodePools []TemplateNodePool `json:"nodePools,omitempty"`
}

// TemplateNodePool is a NodePool's spec, with a name in the place of its clusterName.
// +kubebuilder:validation:XValidation:rule="!has(self.clusterName)",message="leave out clusterName: each tenant gets a pool of its own"
type TemplateNodePool struct {
	// Name tells the template's pools apart.
	// +required
	// +kubebuilder:validation:MaxLength=30
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')",message="must be lower-case letters, digits and '-'"
	Name string `json:"name"`

	NodePoolSpec `json:",inline"`
}

// TenantTemplateStatus says whether a template is valid, and who uses it.
type TenantTemplateStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Revision is a digest of the spec.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Tenants is the number of tenants that name the template.
	// +optional
	// +kubebuilder:default=0
	Tenants int32 `json:"tenants,omitempty"`

	// OutdatedTenants is the number of them that have another revision.
	// +optional
	// +kubebuilder:default=0
	OutdatedTenants int32 `json:"outdatedTenants,omitempty"`
}

// TenantTemplateList is a list of TenantTemplates.
//
// +kubebuilder:object:root=true
type TenantTemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantTemplate `json:"items"`
}

// TemplateCopy is a TenantTemplate as it was when a tenant took it up.
type TemplateCopy struct {
	// Name is the template's.
	Name string `json:"name"`

	// Revision is a digest of its spec.
	Revision string `json:"revision"`

	// Spec is its spec.
	// +kubebuilder:pruning:PreserveUnknownFields
	Spec runtime.RawExtension `json:"spec"`
}

// TemplateStatus is what a tenant has of its template.
type TemplateStatus struct {
	TemplateCopy `json:",inline"`

	// Refresh is the value that the annotation berth.dev/refresh-components had when the copy was last made.
	// +optional
	Refresh string `json:"refresh,omitempty"`

	// Previous is the copy to go back to if the FleetRollout that is changing the tenant fails.
	// +optional
	Previous *TemplateCopy `json:"previous,omitempty"`

	// Inherited holds the template's fields that the tenant does not set itself.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Inherited *runtime.RawExtension `json:"inherited,omitempty"`

	// Inputs is a digest of what inherited was worked out from.
	// +optional
	Inputs string `json:"inputs,omitempty"`
}

// TemplatePoolLabel is on a NodePool that Berth made from a template, and holds the pool's name there.
const TemplatePoolLabel = "berth.dev/template-pool"

// Reasons that concern templates. docs/troubleshooting.md has an entry for each.
const (
	ReasonTemplateNotFound = "TemplateNotFound"
	ReasonTemplateChanged  = "TemplateChanged"
)
