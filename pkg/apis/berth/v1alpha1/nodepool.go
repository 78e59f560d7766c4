package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// NodePool keeps a number of workers joined to a tenant, at the tenant's version: Hosts, pods or microVMs.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Desired",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyReplicas`
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=`.status.updatedReplicas`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type NodePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the pool that is asked for.
	// +required
	// +kubebuilder:validation:XValidation:rule="has(self.clusterName)",fieldPath=".clusterName",reason=FieldValueRequired,message="name a TenantCluster of this namespace"
	Spec NodePoolSpec `json:"spec"`

	// Status is what Berth has seen of the pool.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status NodePoolStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (p *NodePool) GetConditions() []metav1.Condition { return p.Status.Conditions }

// SetConditions replaces the status conditions.
func (p *NodePool) SetConditions(conditions []metav1.Condition) { p.Status.Conditions = conditions }

// NodePoolSpec describes a pool.
// +kubebuilder:validation:XValidation:rule="[has(self.hosts), has(self.pods), has(self.microVMs)].filter(x, x).size() <= 1",message="set only one of hosts, pods and microVMs"
// +kubebuilder:validation:XValidation:rule="has(self.pods) == has(oldSelf.pods) && has(self.microVMs) == has(oldSelf.microVMs)",message="a pool cannot change between hosts, pods and microVMs; create another NodePool"
// +kubebuilder:validation:XValidation:rule="!has(self.pods) && !has(self.microVMs) || self.replicas <= 250",message="a pool of pods or microVMs has at most 250 replicas"
// +kubebuilder:validation:XValidation:rule="has(self.pods) || has(self.microVMs) || !has(self.registryMirrors)",message="registryMirrors is for pods and microVMs; on a host, configure the runtime itself"
type NodePoolSpec struct {
	// ClusterName names a TenantCluster of this namespace. The pool keeps its hosts while that tenant can be undeleted,
	// and is deleted when the tenant is erased. It is required, except in a TenantTemplate.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; create another NodePool"
	ClusterName string `json:"clusterName,omitempty"`

	// Replicas is the number of nodes.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	Replicas *int32 `json:"replicas,omitempty"`

	// Hosts says which Hosts of this namespace the pool may claim.
	// +optional
	Hosts PoolHosts `json:"hosts,omitzero"`

	// Pods makes each node a privileged pod of this namespace, which is root on its management node.
	// A TenantPolicy must say allowPrivilegedWorkers: true. Write pods: {} for the defaults.
	// +optional
	Pods *PoolPods `json:"pods,omitempty"`

	// MicroVMs makes each node a virtual machine with a kernel of its own, in an unprivileged pod of this namespace.
	// +optional
	MicroVMs *PoolMicroVMs `json:"microVMs,omitempty"`

	// RegistryMirrors gives for a registry, such as docker.io, the URL that pods and microVMs try first. It adds to the chart's workers.registryMirrors.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	RegistryMirrors map[string]MirrorURL `json:"registryMirrors,omitempty"`

	// MaxUnavailable is how many nodes may be out of service for an upgrade or a release: a number, or a
	// percentage of replicas. For an upgrade, Nodes that are not Ready count. It is at least 1, which is the default.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1 : self.matches('^(100|[1-9][0-9]?)%$')",message="must be a number of at least 1, or a percentage from 1% to 100%"
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`

	// NodeLabels are kept on each Node.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`

	// NodeTaints are kept on each Node.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	NodeTaints []corev1.Taint `json:"nodeTaints,omitempty"`

	// ReplaceAfter is how long a host and its Node may both be unreachable before another takes their place. The default is 5m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('0s')",message="must be a duration such as 5m"
	ReplaceAfter *metav1.Duration `json:"replaceAfter,omitempty"`

	// MaxLost is how many hosts may be lost at once and still be replaced: a number, or a percentage of
	// the pool's hosts, which counts as at least 1. If more are lost, the pool replaces none. The default is 40%. 0 turns replacement off.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[1-9][0-9]?)%$')",message="must be a number of at least 0, or a percentage from 1% to 100%"
	MaxLost *intstr.IntOrString `json:"maxLost,omitempty"`

	// ReleaseTimeout is how long a reset may take, and also a drain when the pool or host is being deleted. The default is 10m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('0s') && duration(self) <= duration('24h')",message="must be a duration of at most 24h, such as 10m"
	ReleaseTimeout *metav1.Duration `json:"releaseTimeout,omitempty"`
}

// PoolHosts says which hosts a pool may claim.
type PoolHosts struct {
	// Selector is matched against the Hosts' labels. Without one, every Host of the namespace matches.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}

// NodePoolStatus is what Berth has seen of a pool.
type NodePoolStatus struct {
	// ID is the label berth.dev/pool-id of the pool's Nodes.
	// +optional
	ID string `json:"id,omitempty"`

	// TenantID is the status.id of the tenant that the pool serves, or keeps its hosts for.
	// +optional
	TenantID string `json:"tenantID,omitempty"`

	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Replicas is the number of workers that the pool holds, without those that it has given up on.
	// +optional
	// +kubebuilder:default=0
	Replicas int32 `json:"replicas,omitempty"`

	// ReadyReplicas is the number of their Nodes that are Ready and in service. It is absent while the tenant does not answer.
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`

	// UpdatedReplicas is the number of their Nodes that run version. It is absent while the tenant does not answer.
	// +optional
	UpdatedReplicas *int32 `json:"updatedReplicas,omitempty"`

	// Version is the Kubernetes version that the pool moves its nodes to.
	// +optional
	Version string `json:"version,omitempty"`

	// Nodes are those of a pool of pods or microVMs.
	// +optional
	// +listType=atomic
	Nodes []PoolNode `json:"nodes,omitempty"`
}

// NodePoolList is a list of NodePools.
//
// +kubebuilder:object:root=true
type NodePoolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []NodePool `json:"items"`
}
