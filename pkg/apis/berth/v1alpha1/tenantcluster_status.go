package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// TenantPhase is a tenant's state in one word.
type TenantPhase string

// The phases of a tenant.
const (
	// TenantPending means that the spec cannot be started.
	TenantPending TenantPhase = "Pending"
	// TenantProvisioning means that the first start is under way.
	TenantProvisioning TenantPhase = "Provisioning"
	// TenantReady means that the kubeconfig works and the controllers run.
	TenantReady TenantPhase = "Ready"
	// TenantUpdating means that the tenant is moving to another version.
	TenantUpdating TenantPhase = "Updating"
	// TenantDegraded means that the tenant has been Ready, and something is now wrong.
	TenantDegraded TenantPhase = "Degraded"
	// TenantHibernated means that the control plane is stopped on request, or has yet to serve again.
	TenantHibernated TenantPhase = "Hibernated"
	// TenantSleeping means that the control plane is stopped until it is needed, or has yet to serve again.
	TenantSleeping TenantPhase = "Sleeping"
	// TenantRestoring means that a restore has stopped the control plane, and it has yet to serve again.
	TenantRestoring TenantPhase = "Restoring"
	// TenantPaused means that the tenant ran when it was paused, and has not been observed since.
	TenantPaused TenantPhase = "Paused"
	// TenantFailed means that the first start hit an error that waiting has not cured.
	TenantFailed TenantPhase = "Failed"
	// TenantTerminating means that the tenant is being deleted.
	TenantTerminating TenantPhase = "Terminating"
)

// TenantClusterStatus is what Berth has seen of a tenant.
type TenantClusterStatus struct {
	// ID identifies the tenant's data and keys. Objects made for it carry it as the label berth.dev/tenant-id.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-z0-9]{12}$`
	ID string `json:"id,omitempty"`
	// Phase is Pending, Provisioning, Ready, Updating, Degraded, Sleeping, Hibernated, Restoring, Paused, Failed or Terminating.
	// +optional
	Phase TenantPhase `json:"phase,omitempty"`
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions give the detail behind the phase.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Endpoint is the advertised address.
	// +optional
	Endpoint EndpointStatus `json:"endpoint,omitzero"`
	// KubeconfigSecretName names the Secret whose key "value" holds the admin kubeconfig.
	// +optional
	KubeconfigSecretName string `json:"kubeconfigSecretName,omitempty"`
	// Version is the oldest version that a ready API server runs, or last ran.
	// +optional
	Version string `json:"version,omitempty"`
	// StepVersion is the version that the control plane is to run now: spec.version, or a step towards it.
	// +optional
	StepVersion string `json:"stepVersion,omitempty"`
	// StepReleases are the releases through which an upgrade of several minors would pass, oldest first.
	// +optional
	// +listType=atomic
	StepReleases []string `json:"stepReleases,omitempty"`
	// Nodes counts the tenant's Nodes. It is absent while they cannot be observed.
	// +optional
	Nodes *NodesStatus `json:"nodes,omitempty"`
	// Tunnel is the address to which nodes open the tunnel.
	// +optional
	Tunnel TunnelStatus `json:"tunnel,omitzero"`
	// DataStore says where the tenant's data is.
	// +optional
	DataStore Placement `json:"dataStore,omitzero"`
	// Usage is how much of its quota the tenant uses.
	// +optional
	Usage Usage `json:"usage,omitzero"`

	// Certificates is the state of the certificates and keys.
	// +optional
	Certificates CertificatesStatus `json:"certificates,omitzero"`

	// Backup is the state of the backups.
	// +optional
	Backup BackupStatus `json:"backup,omitzero"`

	// Sleep is the state of a tenant that has spec.sleep.
	// +optional
	Sleep SleepStatus `json:"sleep,omitzero"`

	// DNSServiceIP is the address in the first service range that is meant for the tenant's cluster DNS.
	// +optional
	DNSServiceIP string `json:"dnsServiceIP,omitempty"`

	// Replicas is the number of control plane pods.
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
	// ReadyReplicas is the number of control plane pods that are ready.
	// +optional
	ReadyReplicas int32 `json:"readyReplicas,omitempty"`
	// ReachedReplicas is the most pods, up to the number asked for, that have been ready at once.
	// Fewer ready pods than this is a loss; fewer than asked for may be a scale-up.
	// +optional
	ReachedReplicas int32 `json:"reachedReplicas,omitempty"`
	// Selector is the label selector of the control plane pods.
	// +optional
	Selector string `json:"selector,omitempty"`

	// History lists the steps of the tenant's life, newest first. The creation pair is never dropped.
	// +optional
	// +listType=atomic
	History []HistoryEntry `json:"history,omitempty"`
	// VersionHistory lists the versions that were fully reached, newest first.
	// +optional
	// +listType=atomic
	VersionHistory []VersionEntry `json:"versionHistory,omitempty"`
	// FailingSince is when the fault that now holds up the first start was first seen.
	// +optional
	FailingSince *metav1.Time `json:"failingSince,omitempty"`

	// AwaitsNodes is true while an update waits for kubelets, and so has no deadline.
	// +optional
	AwaitsNodes bool `json:"awaitsNodes,omitempty"`
	// AwaitsPools is true while the control plane has started, and the history's Created waits for the workers of its NodePools and MachineDeployments.
	// +optional
	AwaitsPools bool `json:"awaitsPools,omitempty"`

	// ResumedAt is when the current creation or update last continued, after waiting for kubelets or being stopped. Its deadline counts from then.
	// +optional
	ResumedAt *metav1.Time `json:"resumedAt,omitempty"`

	// Components are the images that the tenant runs. They change only with a new Kubernetes version or a refresh.
	// +optional
	Components Components `json:"components,omitzero"`
	// PolicyDefaults are those of TenantPolicies that the tenant runs with. They move when the components do.
	// +optional
	PolicyDefaults PolicyDefaults `json:"policyDefaults,omitzero"`

	// ExpiresAt is when the tenant is deleted, if it has a ttl.
	// +optional
	ExpiresAt *metav1.Time `json:"expiresAt,omitempty"`

	// Uptime is how long the control plane has had pods.
	// +optional
	Uptime Uptime `json:"uptime,omitzero"`

	// Template is the tenant's own copy of its template. So an edit or a deletion of the template does not reach it.
	// +optional
	Template *TemplateStatus `json:"template,omitempty"`

	// AcceptedSpec is the last spec that passed validation. The tenant runs by it while the spec is invalid.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	AcceptedSpec *runtime.RawExtension `json:"acceptedSpec,omitempty"`
}

// HostSource says where an advertised host came from.
type HostSource string

// The sources of an advertised host.
const (
	HostFromSpec    HostSource = "Spec"
	HostFromChart   HostSource = "Chart"
	HostFromNode    HostSource = "Node"
	HostFromService HostSource = "Service"
)

// EndpointStatus is a tenant's advertised address.
type EndpointStatus struct {
	// Host is the DNS name or IP address in the kubeconfig.
	// +optional
	Host string `json:"host,omitempty"`
	// Port is the port in the kubeconfig.
	// +optional
	Port int32 `json:"port,omitempty"`
	// Type is the type of endpoint that the host and port belong to.
	// +optional
	Type EndpointType `json:"type,omitempty"`
	// Source says where the host came from: Spec, Chart, Node or Service.
	// +optional
	Source HostSource `json:"source,omitempty"`
	// ClusterIP is the Service's address inside the management cluster.
	// +optional
	ClusterIP string `json:"clusterIP,omitempty"`
	// PreviousHosts were advertised before and are still in the certificate, newest first.
	// A host leaves this list when spec.endpoint.retiredHosts or extraSANs names it.
	// +optional
	// +listType=atomic
	PreviousHosts []string `json:"previousHosts,omitempty"`

	// Kept is the address that the tenant had before it moved to or from the gateway. It works until spec.endpoint.retiredHosts names its host.
	// +optional
	Kept KeptAddress `json:"kept,omitzero"`
}

// KeptAddress is an earlier address that nodes and kubeconfigs may still use.
type KeptAddress struct {
	// Host is its DNS name or IP address.
	// +optional
	Host string `json:"host,omitempty"`

	// Port is its port.
	// +optional
	Port int32 `json:"port,omitempty"`

	// Type is its type of endpoint.
	// +optional
	Type EndpointType `json:"type,omitempty"`
}

// NodesStatus counts a tenant's Nodes.
type NodesStatus struct {
	// Total is the number of Nodes.
	Total int32 `json:"total"`
	// Ready is the number of Nodes that are Ready.
	Ready int32 `json:"ready"`
	// Versions are the kubelets' versions, oldest first.
	// +optional
	// +listType=atomic
	Versions []string `json:"versions,omitempty"`
}

// TunnelStatus is the address of a tenant's tunnel.
type TunnelStatus struct {
	// Needed becomes true with the first Node. Until then no tunnel runs.
	// +optional
	Needed bool `json:"needed,omitempty"`
	// Host is the DNS name or IP address that nodes dial.
	// +optional
	Host string `json:"host,omitempty"`
	// Port is the port that nodes dial.
	// +optional
	Port int32 `json:"port,omitempty"`
	// Type is the type of endpoint that the host and port belong to.
	// +optional
	Type EndpointType `json:"type,omitempty"`
}

// Placement says where a tenant's data is.
type Placement struct {
	// Name names the DataStore.
	// +optional
	Name string `json:"name,omitempty"`
	// Prefix is the etcd key prefix of the data.
	// +optional
	Prefix string `json:"prefix,omitempty"`
}

// Usage is how much of its quota a tenant uses.
type Usage struct {
	// Used is the size of the tenant's keys and values in the store, without their history, rounded up to 1Mi.
	// +optional
	Used *resource.Quantity `json:"used,omitempty"`

	// Quota is the quota in force.
	// +optional
	Quota *resource.Quantity `json:"quota,omitempty"`
}

// Uptime is how long a control plane has had pods, in a form that changes only when they start or stop.
type Uptime struct {
	// Since is when the present pods, or the first of their predecessors, appeared. It is absent while there are none.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`

	// EarlierSeconds sums up the times before that.
	// +optional
	EarlierSeconds int64 `json:"earlierSeconds,omitempty"`
}

// Components are the images that a tenant runs. They change with the next version change,
// or when the annotation berth.dev/refresh-components changes.
type Components struct {
	// Revision is set by Berth 0.2.0 and earlier. A later Berth replaces it by AdoptedInputs.
	// +optional
	Revision int32 `json:"revision,omitempty"`
	// AdoptedInputs digest the settings and keys of a tenant whose pods Berth 0.2.0 made. While they
	// stay the same, Berth keeps those pods. The field is removed when Berth replaces the pods.
	// +optional
	AdoptedInputs string `json:"adoptedInputs,omitempty"`
	// ImageRegistry is the registry of the Kubernetes images.
	// +optional
	ImageRegistry string `json:"imageRegistry,omitempty"`
	// CoreDNS is the image of the cluster DNS.
	// +optional
	CoreDNS string `json:"coreDNS,omitempty"`
	// KonnectivityServer is the image of the tunnel's server.
	// +optional
	KonnectivityServer string `json:"konnectivityServer,omitempty"`
	// KonnectivityAgent is the image of the tunnel's agent.
	// +optional
	KonnectivityAgent string `json:"konnectivityAgent,omitempty"`
	// AssignedUserIDs is true if the pods name no user, since the management cluster assigns one.
	// +optional
	AssignedUserIDs bool `json:"assignedUserIDs,omitempty"`
	// Refresh is the value of the annotation berth.dev/refresh-components that was last acted on.
	// +optional
	Refresh string `json:"refresh,omitempty"`
}

// HistoryType is a step in a tenant's life.
type HistoryType string

// The steps of a tenant's life.
const (
	HistoryCreating HistoryType = "Creating"
	HistoryCreated  HistoryType = "Created"
	HistoryUpdating HistoryType = "Updating"
	HistoryUpdated  HistoryType = "Updated"
	HistoryDeleting HistoryType = "Deleting"
)

// HistoryEntry records one step of a tenant's life.
type HistoryEntry struct {
	// Type is Creating, Created, Updating, Updated or Deleting.
	Type HistoryType `json:"type"`
	// Time is when Berth saw the step.
	Time metav1.Time `json:"time"`
	// Version is the Kubernetes version that the step concerns.
	// +optional
	Version string `json:"version,omitempty"`
	// Superseded is true for an open step that another target closed.
	// +optional
	Superseded bool `json:"superseded,omitempty"`
}

// VersionEntry records that a version was fully reached.
type VersionEntry struct {
	// Version is the Kubernetes version.
	Version string `json:"version"`
	// Time is when it was reached.
	Time metav1.Time `json:"time"`
}
