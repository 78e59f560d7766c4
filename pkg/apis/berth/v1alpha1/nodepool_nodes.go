package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// PoolPods describes nodes that are pods.
type PoolPods struct {
	// Resources are the limits and requests of each node's pod. The limits are the Node's capacity: 2 CPUs and 2Gi by default, and at least 250m and 512Mi.
	// The requests default to a tenth of the CPU limit, and all of the memory limit. Write half a CPU as 500m.
	// +optional
	// +kubebuilder:default:={}
	Resources NodeResources `json:"resources,omitzero"`

	NodeDisk `json:",inline"`
}

// NodeResources are the resources of a node's pod.
type NodeResources struct {
	// Limits are the Node's capacity. The defaults are 2 CPUs and 2Gi.
	// +optional
	Limits NodeAmounts `json:"limits,omitzero"`

	// Requests are what the management cluster sets aside. The defaults are a tenth of the CPU limit, and all of the memory limit.
	// +optional
	Requests NodeAmounts `json:"requests,omitzero"`
}

// NodeAmounts are a node's processors and memory.
type NodeAmounts struct {
	// CPU is a number of processors, such as 2 or 500m.
	// +optional
	// +kubebuilder:validation:XValidation:rule="size(string(self)) <= 24 && !string(self).matches('[eE]') && quantity(string(self)).compareTo(quantity('1m')) >= 0 && quantity(string(self)).isLessThan(quantity('1000'))",message="must be a positive number of processors below 1000, such as 2 or 500m"
	CPU *resource.Quantity `json:"cpu,omitempty"`

	// Memory is an amount such as 4Gi. A limit is at least 512Mi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="size(string(self)) <= 24 && !string(self).matches('[eE]') && quantity(string(self)).compareTo(quantity('1Mi')) >= 0 && quantity(string(self)).compareTo(quantity('4Ti')) <= 0",message="must be an amount such as 4Gi; a limit is from 512Mi to 4Ti"
	Memory *resource.Quantity `json:"memory,omitempty"`
}

// PoolMicroVMs describes nodes that are virtual machines.
type PoolMicroVMs struct {
	// CPUs is the number of each machine's processors.
	// +optional
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=128
	CPUs int32 `json:"cpus,omitempty"`

	// Memory is each machine's. The default is 2Gi. Its pod takes some more, for QEMU.
	// +optional
	// +kubebuilder:validation:XValidation:rule="size(string(self)) <= 24 && !string(self).matches('[eE]') && quantity(string(self)).compareTo(quantity('768Mi')) >= 0 && quantity(string(self)).compareTo(quantity('1Ti')) <= 0",message="must be from 768Mi to 1Ti, such as 2Gi"
	Memory *resource.Quantity `json:"memory,omitempty"`

	NodeDisk `json:",inline"`

	// Emulation runs the machines without KVM, which is many times slower.
	// +optional
	Emulation bool `json:"emulation,omitempty"`
}

// NodeDisk is the volume that holds a node's images, and its tenant's volumes.
type NodeDisk struct {
	// Disk is the size of each node's disk. The default is 10Gi. A change holds only for disks that are made later.
	// +optional
	// +kubebuilder:validation:XValidation:rule="size(string(self)) <= 24 && !string(self).matches('[eE]') && quantity(string(self)).compareTo(quantity('1Gi')) >= 0 && quantity(string(self)).compareTo(quantity('16Ti')) <= 0",message="must be from 1Gi to 16Ti, such as 10Gi"
	Disk *resource.Quantity `json:"disk,omitempty"`

	// StorageClassName is the management cluster's class for new disks. Without one, its default class is used.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	StorageClassName string `json:"storageClassName,omitempty"`
}

// MirrorURL is a registry mirror's URL, such as https://mirror.example.com.
// +kubebuilder:validation:MaxLength=512
type MirrorURL string

// PoolNode is a node that is a pod or a microVM.
type PoolNode struct {
	// Claim is where the node is on its way, as for a host.
	// +required
	Claim HostClaim `json:"claim"`

	// ObjectName is the name of the node's Deployment, Secret and PersistentVolumeClaim.
	// +required
	ObjectName string `json:"objectName"`

	// Address is the Node's, on the network that only its tenant's nodes share.
	// +required
	Address string `json:"address"`

	// ManagementNode is where the node's pod last ran.
	// +optional
	ManagementNode string `json:"managementNode,omitempty"`

	// FailureDomain is that management node's zone, and so the Node's label topology.kubernetes.io/zone.
	// +optional
	FailureDomain string `json:"failureDomain,omitempty"`
}

// Labels of pods and microVMs that are nodes.
const (
	// NodeKindLabel is on their Nodes and disks, with the value "pod" or "microvm".
	NodeKindLabel = "berth.dev/node-kind"
	// NodeObjectLabel holds a [PoolNode]'s ObjectName, on its pods.
	NodeObjectLabel = "berth.dev/node"
	// LoadBalancerOfLabel holds a tenant's status.id, on the management cluster's Services that stand for the tenant's own.
	LoadBalancerOfLabel = "berth.dev/load-balancer-of"
)

// ReasonNoKVM means that no management node offers KVM to a pool of microVMs.
const ReasonNoKVM = "NoKVM"
