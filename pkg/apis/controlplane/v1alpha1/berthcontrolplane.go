package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// BerthControlPlane is the control plane of a Cluster API Cluster. It owns a TenantCluster of the Cluster's name.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=cluster-api
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Available",type=integer,JSONPath=`.status.availableReplicas`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type BerthControlPlane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the control plane that is asked for.
	// +required
	Spec BerthControlPlaneSpec `json:"spec"`

	// Status mirrors the TenantCluster's.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status BerthControlPlaneStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (p *BerthControlPlane) GetConditions() []metav1.Condition { return p.Status.Conditions }

// SetConditions replaces the status conditions.
func (p *BerthControlPlane) SetConditions(conditions []metav1.Condition) {
	p.Status.Conditions = conditions
}

// BerthControlPlaneSpec describes a control plane. Its network is the Cluster's.
type BerthControlPlaneSpec struct {
	// Version is a Kubernetes version with its patch number, from v1.32.0 on, such as v1.34.3.
	// +required
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches('^[vV]?1[.](3[2-9]|[4-9][0-9]|[1-9][0-9]{2})[.](0|[1-9][0-9]{0,2})$')`,message="must be a whole Kubernetes release from v1.32.0 on, such as v1.34.3"
	Version string `json:"version"`

	// Replicas is the number of control plane pods.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	Replicas *int32 `json:"replicas,omitempty"`

	// ControlPlaneEndpoint is set by Berth, once, to the tenant's first address. Choose that address with endpoint.
	// +optional
	ControlPlaneEndpoint clusterv1.APIEndpoint `json:"controlPlaneEndpoint,omitempty,omitzero"`

	// Hibernated stops the control plane. Data, keys and address stay.
	// +optional
	Hibernated bool `json:"hibernated,omitempty"`

	Settings `json:",inline"`
}

// BerthControlPlaneStatus is what Cluster API reads of a control plane.
type BerthControlPlaneStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, which sums up OwnerFound, TenantApplied, Available and SecretsReady; Reconciling,
	// Stalled and Paused; and for Cluster API, RollingOut, ScalingUp and ScalingDown.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Initialization says whether the control plane has ever served.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// ExternalManagedControlPlane is true, since the control plane has no Machines or Nodes.
	// +optional
	ExternalManagedControlPlane bool `json:"externalManagedControlPlane,omitempty"`

	// TenantName names the TenantCluster.
	// +optional
	TenantName string `json:"tenantName,omitempty"`

	// Phase is the TenantCluster's.
	// +optional
	Phase v1alpha1.TenantPhase `json:"phase,omitempty"`

	// Version is the oldest version that a ready API server runs, or last ran.
	// +optional
	Version string `json:"version,omitempty"`

	// Versions counts the pods of each version, oldest first.
	// +optional
	// +listType=atomic
	Versions []clusterv1.StatusVersion `json:"versions,omitempty"`

	// Selector is the label selector of the pods.
	// +optional
	Selector string `json:"selector,omitempty"`

	// Replicas is the number of pods.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// ReadyReplicas is the number of pods that are ready.
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`

	// AvailableReplicas is readyReplicas while the tenant is Ready, and otherwise 0.
	// +optional
	AvailableReplicas *int32 `json:"availableReplicas,omitempty"`

	// UpToDateReplicas is the number of pods that run by the present spec.
	// +optional
	UpToDateReplicas *int32 `json:"upToDateReplicas,omitempty"`
}

// Initialization is how far a control plane's first start has come.
type Initialization struct {
	// ControlPlaneInitialized turns true, for good, when the tenant is Ready and its endpoint and Secrets are published.
	// +optional
	ControlPlaneInitialized bool `json:"controlPlaneInitialized,omitempty"`
}

// BerthControlPlaneList is a list of BerthControlPlanes.
//
// +kubebuilder:object:root=true
type BerthControlPlaneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []BerthControlPlane `json:"items"`
}
