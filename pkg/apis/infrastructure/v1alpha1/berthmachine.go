package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// BerthMachine claims a Host for a Cluster API Machine, and has its agent run the Machine's bootstrap data.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=cluster-api
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:metadata:labels="cluster.x-k8s.io/v1beta2=v1alpha1"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.metadata.labels.cluster\.x-k8s\.io/cluster-name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Host",type=string,JSONPath=`.status.hostName`
// +kubebuilder:printcolumn:name="Domain",type=string,JSONPath=`.status.failureDomain`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type BerthMachine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which Hosts will do.
	// +optional
	// +kubebuilder:default={}
	Spec BerthMachineSpec `json:"spec"`

	// Status is what Cluster API reads of the host.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status BerthMachineStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (m *BerthMachine) GetConditions() []metav1.Condition { return m.Status.Conditions }

// SetConditions replaces the status conditions.
func (m *BerthMachine) SetConditions(conditions []metav1.Condition) { m.Status.Conditions = conditions }

// BerthMachineSpec describes a machine.
type BerthMachineSpec struct {
	// ProviderID is set by Berth once the host has joined. The Node has the same.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	ProviderID string `json:"providerID,omitempty"`

	MachineSettings `json:",inline"`
}

// MachineSettings are the part of a machine's spec that a template gives.
type MachineSettings struct {
	// Hosts narrows the BerthCluster's choice of Hosts. It counts only until one is claimed.
	// +optional
	Hosts v1alpha1.PoolHosts `json:"hosts,omitzero"`

	// ReleaseTimeout is how long a deletion waits for the host's reset. The default is 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('0s') && duration(self) <= duration('24h')",message="must be a duration of at most 24h, such as 10m"
	ReleaseTimeout *metav1.Duration `json:"releaseTimeout,omitempty"`
}

// BerthMachineStatus is what Cluster API reads of a machine.
type BerthMachineStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, which sums up OwnerFound, BootstrapDataReady, HostClaimed and Joined; and Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Initialization says whether the host has joined.
	// +optional
	Initialization Initialization `json:"initialization,omitzero"`

	// HostName names the claimed Host.
	// +optional
	HostName string `json:"hostName,omitempty"`

	// FailureDomain is the host's.
	// +optional
	FailureDomain string `json:"failureDomain,omitempty"`

	// Addresses are those that the host's agent reports.
	// +optional
	// +listType=atomic
	Addresses []clusterv1.MachineAddress `json:"addresses,omitempty"`
}

// BerthMachineList is a list of BerthMachines.
//
// +kubebuilder:object:root=true
type BerthMachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []BerthMachine `json:"items"`
}
