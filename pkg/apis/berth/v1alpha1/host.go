package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Host is a machine that runs Berth's agent, and that a NodePool or BerthMachine of its namespace may make a worker.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Domain",type=string,JSONPath=`.spec.failureDomain`
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.status.claim.clusterName`
// +kubebuilder:printcolumn:name="Pool",type=string,JSONPath=`.status.claim.owner.name`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.agent.version`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type Host struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the machine's settings.
	// +optional
	// +kubebuilder:default:={}
	Spec HostSpec `json:"spec,omitzero"`

	// Status is what its agent reports, and who has claimed it.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status HostStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (h *Host) GetConditions() []metav1.Condition { return h.Status.Conditions }

// SetConditions replaces the status conditions.
func (h *Host) SetConditions(conditions []metav1.Condition) { h.Status.Conditions = conditions }

// HostSpec describes a machine.
type HostSpec struct {
	// FailureDomain names what may fail together with the machine, such as its rack. A pool spreads its
	// nodes over domains, and gives each Node its domain as the label topology.kubernetes.io/zone.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')",message="must be fit for a label's value: letters, digits, and inside it '-', '_' or '.'"
	FailureDomain string `json:"failureDomain,omitempty"`

	// Mirror is a server with kubeadm and the kubelet in the layout of https://dl.k8s.io. The default is the chart's hosts.mirror.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	Mirror string `json:"mirror,omitempty"`

	// IgnoreChecks names checks, of the agent or of kubeadm's preflight, whose failure is accepted. "all" means each that can be.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=128
	IgnoreChecks []string `json:"ignoreChecks,omitempty"`

	// Retry, when it is raised, lets pools claim the host again after failed joins. Any other change of the spec does that too.
	// +optional
	Retry int32 `json:"retry,omitempty"`

	// ReusePolicy says who may claim the host once it has served a tenant: SameTenant, the default, or AnyTenant.
	// A tenant's admin can be root on the machine, so AnyTenant is for tenants that trust each other.
	// +optional
	// +kubebuilder:validation:Enum=SameTenant;AnyTenant
	ReusePolicy ReusePolicy `json:"reusePolicy,omitempty"`

	// ReuseAfter lets another tenant claim the host once, while it equals status.lastTenant.claimID. berth host reuse sets it.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	ReuseAfter string `json:"reuseAfter,omitempty"`
}

// HostPhase is a host's state in one word.
type HostPhase string

// The phases of a host.
const (
	HostEnrolling   HostPhase = "Enrolling"
	HostAvailable   HostPhase = "Available"
	HostReserved    HostPhase = "Reserved"
	HostJoining     HostPhase = "Joining"
	HostJoined      HostPhase = "Joined"
	HostReleasing   HostPhase = "Releasing"
	HostUnreachable HostPhase = "Unreachable"
	HostQuarantined HostPhase = "Quarantined"
)

// HostStatus is written by the operator alone. The agent reads it, and reports through its Lease.
type HostStatus struct {
	// ID is in the names of the objects made for the host, and is their label berth.dev/host-id.
	// +optional
	ID string `json:"id,omitempty"`

	// Phase is Enrolling, Available, Reserved, Joining, Joined, Releasing, Unreachable or Quarantined.
	// +optional
	Phase HostPhase `json:"phase,omitempty"`

	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reachable, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// EnrolledKey is the public key of the one machine that was given the host's credential.
	// +optional
	EnrolledKey string `json:"enrolledKey,omitempty"`

	// Mirror is the server from which the agent downloads kubeadm and the kubelet.
	// +optional
	Mirror string `json:"mirror,omitempty"`

	// LastHeartbeat is the last that was heard of an unreachable host, by the machine's own clock.
	// +optional
	LastHeartbeat *metav1.MicroTime `json:"lastHeartbeat,omitempty"`

	// Machine is what the agent last said of the machine. It is absent until the first heartbeat.
	// +optional
	Machine *Machine `json:"machine,omitempty"`

	// Agent is what the agent last said of its work.
	// +optional
	Agent AgentStatus `json:"agent,omitzero"`

	// Claim says which pool or machine uses the host, and what its agent should do. It is absent while the host is free.
	// +optional
	Claim *HostClaim `json:"claim,omitempty"`

	// LastTenant is the tenant that the host serves, or served last.
	// +optional
	LastTenant *LastTenant `json:"lastTenant,omitempty"`

	// Credential is the state of the agent's credential.
	// +optional
	Credential HostCredential `json:"credential,omitzero"`

	// Quarantine keeps pools from claiming a host that could not join.
	// +optional
	Quarantine *Quarantine `json:"quarantine,omitempty"`
}

// Machine is a host's hardware and system.
type Machine struct {
	// Hostname is the machine's own name.
	// +optional
	Hostname string `json:"hostname,omitempty"`

	// OS is the distribution and its release.
	// +optional
	OS string `json:"os,omitempty"`

	// Kernel is the kernel's release.
	// +optional
	Kernel string `json:"kernel,omitempty"`

	// Architecture is as Go names it, such as amd64.
	// +optional
	Architecture string `json:"architecture,omitempty"`

	// CPUs is the number of logical processors.
	// +optional
	CPUs int32 `json:"cpus,omitempty"`

	// Memory is all of the machine's memory.
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`

	// Addresses are its IP addresses, at most 16, without those of loopback and of containers.
	// +optional
	// +listType=atomic
	Addresses []string `json:"addresses,omitempty"`

	// Runtime is the container runtime and its version.
	// +optional
	Runtime string `json:"runtime,omitempty"`

	// AgentVersion is the version of Berth that the agent runs.
	// +optional
	AgentVersion string `json:"agentVersion,omitempty"`

	// CgroupDriver is the one that a tenant's kubelet.config must have to match the runtime: systemd or cgroupfs.
	// It is empty if the kubelet here matches the runtime with either.
	// +optional
	CgroupDriver string `json:"cgroupDriver,omitempty"`

	// ReplacesCredential is true if the agent can take a new credential. No other host passes from one tenant to another.
	// +optional
	ReplacesCredential bool `json:"replacesCredential,omitempty"`
}

// AgentStatus is how far an agent has come.
type AgentStatus struct {
	// FailedChecks are what is wrong with the machine.
	// +optional
	// +listType=atomic
	FailedChecks []FailedCheck `json:"failedChecks,omitempty"`

	// ClaimID names the claim for which the machine has been changed. It is empty while the machine is clean.
	// +optional
	ClaimID string `json:"claimID,omitempty"`

	// Detached is true while that claim is of an earlier Host of the machine. The agent leaves the node running.
	// +optional
	Detached bool `json:"detached,omitempty"`

	// DataPaths are the first 16 of the folders that were made on the machine for a tenant's pods.
	// They outlast a reset, and are erased before the machine joins another tenant.
	// +optional
	// +listType=atomic
	DataPaths []string `json:"dataPaths,omitempty"`

	// JoinRequest is set while the agent waits for join data. Each try has a value of its own.
	// +optional
	JoinRequest string `json:"joinRequest,omitempty"`

	// Version is the one that kubeadm last joined or upgraded the machine to, for that claim.
	// +optional
	Version string `json:"version,omitempty"`

	// Fetched is the claim's nextVersion, once its programs are on the machine and verified.
	// +optional
	Fetched string `json:"fetched,omitempty"`

	// Released names a claim that asks for a reset, once the machine is clean.
	// +optional
	Released string `json:"released,omitempty"`

	// Failure is why the agent's present task has not succeeded.
	// +optional
	Failure *AgentFailure `json:"failure,omitempty"`
}

// FailedCheck is one thing that is wrong with a machine.
type FailedCheck struct {
	// Name is the check's name, as spec.ignoreChecks takes it.
	// +required
	Name string `json:"name"`

	// Message says what is wrong, and what to do.
	// +required
	Message string `json:"message"`
}

// AgentFailure is a task that failed on a machine.
type AgentFailure struct {
	// Reason is DownloadFailed, ChecksumMismatch, JoinFailed, UpgradeFailed, RotationFailed, ResetFailed or NodeMissing.
	// +required
	Reason string `json:"reason"`

	// Message ends with the end of the program's output, without secrets.
	// +required
	Message string `json:"message"`

	// GaveUpOn names the claim that the agent makes no further try to join for.
	// +optional
	GaveUpOn string `json:"gaveUpOn,omitempty"`
}

// Quarantine is why a host is not claimed.
type Quarantine struct {
	// Generation is the generation that the host's spec had when the joins failed.
	// +required
	Generation int64 `json:"generation"`

	// Owner is the pool or machine that had claimed the host.
	// +required
	Owner ClaimOwner `json:"owner"`

	// Message is the agent's last failure.
	// +required
	Message string `json:"message"`
}

// HostList is a list of Hosts.
//
// +kubebuilder:object:root=true
type HostList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Host `json:"items"`
}
