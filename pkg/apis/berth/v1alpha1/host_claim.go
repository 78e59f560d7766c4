package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// HostClaim says which pool or machine uses a host, and tells its agent what to do.
type HostClaim struct {
	// ID identifies this claim, and is never used again. It is the Node's label berth.dev/claim-id.
	// +required
	ID string `json:"id"`

	// Owner is who has claimed the host.
	// +required
	Owner ClaimOwner `json:"owner"`

	// ClusterName names the TenantCluster, or for a BerthMachine the Cluster.
	// +required
	ClusterName string `json:"clusterName"`

	// TenantID is that tenant's status.id. For a Cluster whose control plane is not Berth's, it is the Cluster's UID.
	// +optional
	TenantID string `json:"tenantID,omitempty"`

	// Step is Joining, Joined, Draining, Upgrading, Leaving, Resetting or Abandoned.
	// +required
	Step ClaimStep `json:"step"`

	// Since is when the step began.
	// +required
	Since metav1.Time `json:"since"`

	// NodeName is the name of the host's Node.
	// +required
	NodeName string `json:"nodeName"`

	// NodeLabels are those that the kubelet registers with.
	// +optional
	NodeLabels map[string]string `json:"nodeLabels,omitempty"`

	// NodeTaints are those that the kubelet registers with.
	// +optional
	// +listType=atomic
	NodeTaints []corev1.Taint `json:"nodeTaints,omitempty"`

	// Version is the Kubernetes version that the machine is to run.
	// +required
	Version string `json:"version"`

	// NextVersion is one whose programs are to be fetched ahead, so that no node is drained for a download that fails.
	// +optional
	NextVersion string `json:"nextVersion,omitempty"`

	// Template stands for the pool's settings that a pod or microVM is to have. A change replaces it as a new version does.
	// +optional
	Template string `json:"template,omitempty"`

	// Trust changes whenever the node must take up a change of the tenant's CAs.
	// +optional
	Trust string `json:"trust,omitempty"`

	// NodeMissingAt is set while the tenant lacks the Node. At each new value the agent restarts the kubelet, which then registers again.
	// +optional
	NodeMissingAt *metav1.Time `json:"nodeMissingAt,omitempty"`

	// ProviderID is the one that the kubelet registers with, for a BerthMachine.
	// +optional
	ProviderID string `json:"providerID,omitempty"`
}

// ClaimOwner is an object of the host's namespace that has claimed it.
type ClaimOwner struct {
	// Kind is NodePool or BerthMachine.
	// +required
	Kind string `json:"kind"`

	// Name is the object's name.
	// +required
	Name string `json:"name"`

	// UID tells the object from a later one of the same name.
	// +required
	UID types.UID `json:"uid"`
}

// ClaimStep is where a claimed host is on its way.
type ClaimStep string

// The steps of a claim.
const (
	// ClaimJoining lasts until kubeadm has joined the machine, and its Node exists.
	ClaimJoining ClaimStep = "Joining"
	// ClaimJoined is a host in service.
	ClaimJoined ClaimStep = "Joined"
	// ClaimDraining empties the Node for an upgrade.
	ClaimDraining ClaimStep = "Draining"
	// ClaimUpgrading lasts until the Node reports the claim's version.
	ClaimUpgrading ClaimStep = "Upgrading"
	// ClaimLeaving empties the Node for the host's release.
	ClaimLeaving ClaimStep = "Leaving"
	// ClaimResetting lasts until the agent says that the machine is clean.
	ClaimResetting ClaimStep = "Resetting"
	// ClaimAbandoned is like ClaimResetting, but nothing waits for it, and the Node is removed at once.
	ClaimAbandoned ClaimStep = "Abandoned"
)

// Resets reports whether the step asks the agent for a clean machine.
func (s ClaimStep) Resets() bool { return s == ClaimResetting || s == ClaimAbandoned }
