package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantCluster is one Kubernetes cluster whose control plane runs as pods in this namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=tc,categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.controlPlane.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Nodes",type=integer,JSONPath=`.status.nodes.total`
// +kubebuilder:printcolumn:name="Host",type=string,JSONPath=`.status.endpoint.host`
// +kubebuilder:printcolumn:name="Port",type=integer,JSONPath=`.status.endpoint.port`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Store",type=string,JSONPath=`.status.dataStore.name`,priority=1
// +kubebuilder:printcolumn:name="Template",type=string,JSONPath=`.spec.templateName`,priority=1
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.status.expiresAt`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the cluster that is asked for.
	// +required
	// +kubebuilder:validation:XValidation:rule="has(self.version) || has(self.templateName)",fieldPath=".version",reason=FieldValueRequired,message="give a Kubernetes version, such as v1.34.3, or a templateName"
	// +kubebuilder:validation:XValidation:rule="has(self.network) && has(oldSelf.network) ? self.network == oldSelf.network : has(self.templateName) || has(oldSelf.templateName) || (!has(self.network) || self.network.podCIDRs == ['10.244.0.0/16'] && self.network.serviceCIDRs == ['10.96.0.0/12'] && self.network.dnsDomain == 'cluster.local') && (!has(oldSelf.network) || oldSelf.network.podCIDRs == ['10.244.0.0/16'] && oldSelf.network.serviceCIDRs == ['10.96.0.0/12'] && oldSelf.network.dnsDomain == 'cluster.local')",fieldPath=".network",message="cannot be changed; set it back, or create another tenant with the new ranges"
	Spec TenantClusterSpec `json:"spec"`
	// Status is what Berth has seen of the cluster.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantClusterStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (t *TenantCluster) GetConditions() []metav1.Condition { return t.Status.Conditions }

// SetConditions replaces the status conditions.
func (t *TenantCluster) SetConditions(conditions []metav1.Condition) {
	t.Status.Conditions = conditions
}

// TenantClusterList is a list of TenantClusters.
//
// +kubebuilder:object:root=true
type TenantClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantCluster `json:"items"`
}
