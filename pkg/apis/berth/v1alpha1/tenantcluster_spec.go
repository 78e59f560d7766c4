package v1alpha1

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TenantClusterSpec describes a tenant. It needs only a version, or a template that has one.
type TenantClusterSpec struct {
	// TemplateName names a TenantTemplate, which supplies the fields that this spec leaves out, and node pools.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be a name of lower-case letters, digits, '-' and '.', with no spaces"
	TemplateName string `json:"templateName,omitempty"`

	// Version is a Kubernetes version with its patch number, from v1.32.0 on, such as v1.34.3. The "v" is optional.
	// A version several minors ahead is reached one minor at a time. A FleetRollout can raise it,
	// through the annotation berth.dev/minimum-version. It is required without a templateName.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches('^[vV]?1[.](3[2-9]|[4-9][0-9]|[1-9][0-9]{2})[.](0|[1-9][0-9]{0,2})$')`,message="must be a whole Kubernetes release from v1.32.0 on, such as v1.34.3"
	Version string `json:"version,omitempty"`

	// TTL is how long after its creation the tenant is deleted, unless deletionProtection is set. Raise it to keep the tenant for longer.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') && duration(self) >= duration('1s')",message="must be a duration of at least 1s in the units s, m and h, such as 72h"
	TTL *metav1.Duration `json:"ttl,omitempty"`

	// ControlPlane configures the pods that run the API server, controller manager and scheduler.
	// +optional
	// +kubebuilder:default={}
	ControlPlane ControlPlane `json:"controlPlane,omitzero"`

	// Endpoint says how clients reach the API server.
	// +optional
	// +kubebuilder:default={}
	Endpoint Endpoint `json:"endpoint,omitzero"`

	// Network holds the tenant's own address ranges. It cannot be changed. Without it, each of its fields has its default.
	// +optional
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

	// Authorization adds a way to decide on requests, beside RBAC.
	// +optional
	Authorization Authorization `json:"authorization,omitzero"`

	// Encryption says how Secrets are encrypted in the store. By default Berth's own key for the tenant does that.
	// +optional
	Encryption Encryption `json:"encryption,omitzero"`

	// Audit turns on the audit log.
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

	// Sleep stops the control plane while nobody needs it. The next connection through the gateway starts it again.
	// +optional
	Sleep Sleep `json:"sleep,omitzero"`

	// Hibernated stops the control plane until this is unset. Data, keys and address stay.
	// +optional
	Hibernated bool `json:"hibernated,omitempty"`

	// DeletionPolicy says what happens to data and keys when the tenant is deleted. Delete keeps them for
	// the chart's deletion.gracePeriod, in which berth undelete brings the tenant back. Purge erases them at once.
	// Retain keeps them without end, and the next tenant of the same name in the same namespace takes them up again. The default is Delete.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// DeletionProtection refuses the deletion of the tenant and of its namespace, and whatever would replace its data.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`
}

// Default fills in what neither a tenant nor its template sets. The CRD cannot, since its defaults would pass for the tenant's own fields.
func (s *TenantClusterSpec) Default() {
	s.ControlPlane.Replicas = cmp.Or(s.ControlPlane.Replicas, new(int32(1)))
	s.Endpoint.Type = cmp.Or(s.Endpoint.Type, EndpointNodePort)
	s.DeletionPolicy = cmp.Or(s.DeletionPolicy, DeletionPolicyDelete)
	s.Network.Default()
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

// Default fills in the fields that are not set.
func (n *Network) Default() {
	if len(n.PodCIDRs) == 0 {
		n.PodCIDRs = []string{"10.244.0.0/16"}
	}
	if len(n.ServiceCIDRs) == 0 {
		n.ServiceCIDRs = []string{"10.96.0.0/12"}
	}
	n.DNSDomain = cmp.Or(n.DNSDomain, "cluster.local")
}

// DataStoreChoice chooses a tenant's store.
type DataStoreChoice struct {
	// Name names a DataStore. The default is the one with the fewest tenants, among those that take new ones.
	// Naming another store moves the tenant there while it serves.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name,omitempty"`

	// Quota is the most that the tenant's objects may take up in the store, from 2Mi to 1Ti. The default is 512Mi.
	// A write that would pass it is refused. Deletions and the leases of nodes and leaders always pass.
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
