package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// TenantClusterSpec describes a tenant. Only the version is required.
type TenantClusterSpec struct {
	// Version is a Kubernetes version with its patch number, from v1.32.0 on, such as v1.34.3. The "v" is optional.
	// A version several minors ahead is reached one minor at a time. A FleetRollout can raise it,
	// through the annotation berth.dev/minimum-version.
	// +required
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches('^[vV]?1[.](3[2-9]|[4-9][0-9]|[1-9][0-9]{2})[.](0|[1-9][0-9]{0,2})$')`,message="must be a whole Kubernetes release from v1.32.0 on, such as v1.34.3"
	Version string `json:"version"`

	// ControlPlane configures the pods that run the API server, controller manager and scheduler.
	// +optional
	// +kubebuilder:default={}
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`

	// Endpoint says how clients reach the API server.
	// +optional
	// +kubebuilder:default={}
	Endpoint Endpoint `json:"endpoint,omitzero"`

	// Network holds the tenant's own address ranges. It cannot be changed.
	// +optional
	// +kubebuilder:default={podCIDRs: {"10.244.0.0/16"}, serviceCIDRs: {"10.96.0.0/12"}, dnsDomain: "cluster.local"}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="cannot be changed; set it back, or create another tenant with the new ranges"
	Network Network `json:"network,omitzero"`

	// DataStore chooses the etcd that holds the tenant's data.
	// +optional
	// +kubebuilder:default={}
	DataStore DataStoreChoice `json:"dataStore,omitzero"`

	// Kubelet sets the configuration that joining nodes read.
	// +optional
	Kubelet Kubelet `json:"kubelet,omitzero"`

	// Addons are what Berth runs inside the tenant.
	// +optional
	Addons Addons `json:"addons,omitzero"`

	// Authentication adds ways to log in, beside client certificates.
	// +optional
	Authentication Authentication `json:"authentication,omitzero"`

	// Audit turns on the audit log, which goes to the standard output of the kube-apiserver container.
	// +optional
	Audit Audit `json:"audit,omitzero"`

	// Certificates configures the certificates, and starts rotations of the keys.
	// +optional
	Certificates Certificates `json:"certificates,omitzero"`

	// Backup says where backups go, and when they are taken.
	// +optional
	Backup Backup `json:"backup,omitzero"`

	// MaintenanceWindow is when a FleetRollout may begin to change the tenant. Without one, it may at any time.
	// +optional
	MaintenanceWindow *MaintenanceWindow `json:"maintenanceWindow,omitempty"`

	// Hibernated stops the control plane. Data, keys and address stay.
	// +optional
	Hibernated bool `json:"hibernated,omitempty"`

	// DeletionPolicy says what happens to data and keys when the tenant is deleted. Delete keeps them for
	// the chart's deletion.gracePeriod, in which berth undelete brings the tenant back. Purge erases them at once.
	// Retain keeps them without end, and the next tenant of the same name in the same namespace takes them up again.
	// +optional
	// +kubebuilder:default=Delete
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// DeletionProtection refuses the deletion of the tenant and of its namespace, and whatever would replace its data.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`
}

// DeletionPolicy says what happens to a deleted tenant's data and keys.
// +kubebuilder:validation:Enum=Delete;Retain;Purge
type DeletionPolicy string

// The deletion policies.
const (
	DeletionPolicyDelete DeletionPolicy = "Delete"
	DeletionPolicyRetain DeletionPolicy = "Retain"
	DeletionPolicyPurge  DeletionPolicy = "Purge"
)

// ControlPlane shapes a tenant's control plane pods.
type ControlPlane struct {
	// Replicas is the number of pods, from 1 to 10. They spread over zones and nodes where they can.
	// +optional
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10
	Replicas *int32 `json:"replicas,omitempty"`

	// APIServer configures the kube-apiserver container.
	// +optional
	APIServer Component `json:"apiServer,omitzero"`
	// ControllerManager configures the kube-controller-manager container.
	// +optional
	ControllerManager Component `json:"controllerManager,omitzero"`
	// Scheduler configures the kube-scheduler container.
	// +optional
	Scheduler Component `json:"scheduler,omitzero"`

	// NodeSelector limits the pods to management nodes with these labels.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are the pods' tolerations.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Affinity is the pods' affinity.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`
	// PriorityClassName is the pods' priority class. The default is the chart's berth-control-plane.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// ImagePullSecrets are Secrets of this namespace with which to pull the images.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Component shapes one control plane container.
type Component struct {
	// ExtraArgs are flags that follow Berth's own. A flag may repeat. Flags that Berth owns are refused.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	ExtraArgs []Arg `json:"extraArgs,omitempty"`
	// ExtraVolumes are Secrets and ConfigMaps of this namespace, mounted read-only.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	ExtraVolumes []Volume `json:"extraVolumes,omitempty"`
	// Resources replaces the container's default requests and memory limit.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
	// GCPercent is the program's GOGC: more spends memory to save CPU. Unset, Go's 100 applies.
	// +optional
	// +kubebuilder:validation:Minimum=10
	// +kubebuilder:validation:Maximum=1000
	GCPercent int32 `json:"gcPercent,omitempty"`
}

// Arg is one command-line flag.
type Arg struct {
	// Name is the flag's name, such as event-ttl. Leading dashes are optional.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name"`
	// Value is passed exactly as written. A boolean flag needs "true" or "false".
	// +optional
	// +kubebuilder:validation:MaxLength=4096
	Value string `json:"value,omitempty"`
}

// Volume mounts one Secret or ConfigMap as a folder.
// +kubebuilder:validation:XValidation:rule="has(self.secretName) != has(self.configMapName)",message="set exactly one of secretName and configMapName"
type Volume struct {
	// Name is only a note for the reader. Berth does not use it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name,omitempty"`
	// MountPath is the absolute path of the folder in the container.
	// +required
	// +kubebuilder:validation:MaxLength=256
	MountPath string `json:"mountPath"`
	// SecretName names a Secret of this namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	SecretName string `json:"secretName,omitempty"`
	// ConfigMapName names a ConfigMap of this namespace.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ConfigMapName string `json:"configMapName,omitempty"`
}

// EndpointType is the type of the Service in front of a tenant's API servers.
// +kubebuilder:validation:Enum=NodePort;LoadBalancer;ClusterIP
type EndpointType string

// The endpoint types.
const (
	EndpointNodePort     EndpointType = "NodePort"
	EndpointLoadBalancer EndpointType = "LoadBalancer"
	EndpointClusterIP    EndpointType = "ClusterIP"
)

// Endpoint says how clients reach a tenant's API server.
type Endpoint struct {
	// Type is the type of the Service.
	// +optional
	// +kubebuilder:default=NodePort
	Type EndpointType `json:"type,omitempty"`
	// Host is the DNS name or IP address that clients are given. The default is the load balancer's
	// address, the Service's cluster IP, or for NodePort the chart's endpoint.host, else a node's
	// address. After a change, the certificate keeps the old host until retiredHosts lists it.
	// +optional
	// +kubebuilder:validation:MaxLength=255
	Host string `json:"host,omitempty"`
	// Port is the port that clients are given. For NodePort the default is assigned once and kept.
	// For the other types it is 6443.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	Port int32 `json:"port,omitempty"`
	// TunnelPort is the port to which nodes open the tunnel. For NodePort the default is assigned
	// once and kept. For the other types it is 8132.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	TunnelPort int32 `json:"tunnelPort,omitempty"`
	// ExtraSANs are further DNS names and IP addresses for the API server's certificate.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=255
	ExtraSANs []string `json:"extraSANs,omitempty"`
	// RetiredHosts are entries of status.endpoint.previousHosts that the certificate should drop.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:MaxLength=255
	RetiredHosts []string `json:"retiredHosts,omitempty"`
	// TunnelAnnotations are put on the tunnel's Service, which has a load balancer of its own. The
	// default is annotations; set this where those name one address or DNS record.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	TunnelAnnotations map[string]string `json:"tunnelAnnotations,omitempty"`
	// Annotations are put on the Service.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`
	// LoadBalancerClass is the Service's load balancer class. Only for type LoadBalancer.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	LoadBalancerClass string `json:"loadBalancerClass,omitempty"`
	// SourceRanges are the CIDRs that the load balancer admits. Only for type LoadBalancer.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	SourceRanges []string `json:"sourceRanges,omitempty"`
}

// Network holds a tenant's address ranges: IPv4, IPv6, or one of each.
// +kubebuilder:validation:XValidation:rule="self.podCIDRs.all(p, self.serviceCIDRs.all(s, !isCIDR(p.trim()) || !isCIDR(s.trim()) || !(cidr(p.trim()).containsCIDR(s.trim()) || cidr(s.trim()).containsCIDR(p.trim()))))",message="podCIDRs and serviceCIDRs overlap; choose ranges that share no address"
// +kubebuilder:validation:XValidation:rule="self.podCIDRs.map(c, c.contains(':')) == self.serviceCIDRs.map(c, c.contains(':'))",message="podCIDRs and serviceCIDRs must list the same IP families in the same order; for IPv6, set both"
type Network struct {
	// PodCIDRs are the ranges from which nodes get their pod ranges.
	// +optional
	// +listType=atomic
	// +kubebuilder:default={"10.244.0.0/16"}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.all(c, isCIDR(c.trim()))",message="each must be a CIDR, such as 10.244.0.0/16"
	PodCIDRs []string `json:"podCIDRs,omitempty"`
	// ServiceCIDRs are the ranges of Services' cluster IPs, in the same order of families as podCIDRs.
	// +optional
	// +listType=atomic
	// +kubebuilder:default={"10.96.0.0/12"}
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=2
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.all(c, isCIDR(c.trim()))",message="each must be a CIDR, such as 10.96.0.0/12"
	ServiceCIDRs []string `json:"serviceCIDRs,omitempty"`
	// DNSDomain is the suffix of Services' DNS names.
	// +optional
	// +kubebuilder:default=cluster.local
	// +kubebuilder:validation:MaxLength=200
	DNSDomain string `json:"dnsDomain,omitempty"`
}

// DataStoreChoice chooses a tenant's store.
type DataStoreChoice struct {
	// Name names a DataStore. The default is the one with the fewest tenants, among those that take new ones.
	// Once the tenant has data, only a restore moves it to another.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// Quota is the most that the tenant's objects may take up in the store, from 2Mi to 1Ti. The default is 512Mi.
	// Over the quota, the tenant refuses new objects. At one and a half times the quota, the tenant turns read-only.
	// +optional
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('2Mi')) >= 0 && quantity(string(self)).compareTo(quantity('1Ti')) <= 0",message="must be from 2Mi to 1Ti, such as 512Mi"
	Quota *resource.Quantity `json:"quota,omitempty"`
}

const defaultQuota = 512 << 20

// QuotaBytes is the quota, or its default.
func (c DataStoreChoice) QuotaBytes() int64 {
	if c.Quota == nil {
		return defaultQuota
	}
	return c.Quota.Value()
}
