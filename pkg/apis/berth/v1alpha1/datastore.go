package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// DataStore is an etcd or a PostgreSQL database that tenants share, each under a key prefix of its own and through the store's proxy.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Size",type=string,JSONPath=`.status.size`
// +kubebuilder:printcolumn:name="Tenants",type=integer,JSONPath=`.status.tenants`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Unschedulable",type=boolean,JSONPath=`.spec.unschedulable`,priority=1
// +kubebuilder:printcolumn:name="Drain",type=boolean,JSONPath=`.spec.drain`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type DataStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the store that is asked for.
	// +required
	Spec DataStoreSpec `json:"spec"`
	// Status is what Berth has seen of the store.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status DataStoreStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (d *DataStore) GetConditions() []metav1.Condition { return d.Status.Conditions }

// SetConditions replaces the status conditions.
func (d *DataStore) SetConditions(conditions []metav1.Condition) { d.Status.Conditions = conditions }

// DataStoreSpec describes a store.
// +kubebuilder:validation:XValidation:rule="has(self.etcd) != has(self.postgres)",message="set exactly one of etcd and postgres"
// +kubebuilder:validation:XValidation:rule="has(self.etcd) == has(oldSelf.etcd)",message="cannot change between etcd and postgres; create another DataStore, and move the tenants"
type DataStoreSpec struct {
	// Etcd keeps the data in etcd, and says who runs that.
	// +optional
	Etcd Etcd `json:"etcd,omitzero"`
	// Postgres keeps the data in a PostgreSQL database that someone else runs.
	// +optional
	Postgres *Postgres `json:"postgres,omitempty"`
	// Proxy sizes the pods through which tenants reach the store.
	// +optional
	Proxy StoreProxy `json:"proxy,omitzero"`
	// MaxTenants is the most tenants, retained ones included, that the store takes. Unset means no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxTenants int32 `json:"maxTenants,omitempty"`
	// Unschedulable makes the store take no new tenants.
	// +optional
	Unschedulable bool `json:"unschedulable,omitempty"`
	// Drain makes the store take no new tenants, and moves each of its tenants that does not name it in spec.dataStore.name to another store.
	// +optional
	Drain bool `json:"drain,omitempty"`
}

// Postgres is a database that holds nothing but this store.
type Postgres struct {
	// CredentialsSecretName names a Secret in Berth's namespace. Its key url has the form postgres://USER:PASSWORD@HOST:5432/DATABASE.
	// With the optional key ca.crt, Berth connects only over TLS, to a server whose certificate that CA has signed.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	CredentialsSecretName string `json:"credentialsSecretName"`
}

// StoreProxy is the Deployment that enforces the tenants' prefixes, quotas and shares.
type StoreProxy struct {
	// Replicas is the number of pods. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4
	Replicas *int32 `json:"replicas,omitempty"`
	// MemoryLimit is the memory limit of each pod: 1Gi by default, and at least 128Mi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('128Mi')) >= 0",message="must be at least 128Mi"
	MemoryLimit *resource.Quantity `json:"memoryLimit,omitempty"`
}

// Etcd is either managed or external.
// +kubebuilder:validation:XValidation:rule="has(self.managed) != has(self.external)",message="set exactly one of managed and external"
// +kubebuilder:validation:XValidation:rule="has(self.managed) == has(oldSelf.managed)",message="cannot change between managed and external; create another DataStore"
type Etcd struct {
	// Managed is an etcd that Berth runs in its own namespace. Only memoryLimit can be changed, and replicas from 1 to 3.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self.replicas >= oldSelf.replicas && self.storageClassName == oldSelf.storageClassName && quantity(string(self.size)).compareTo(quantity(string(oldSelf.size))) == 0",message="cannot be changed, but for replicas from 1 to 3 and memoryLimit; create another DataStore"
	Managed *ManagedEtcd `json:"managed,omitempty"`
	// External is an etcd that someone else runs.
	// +optional
	External *ExternalEtcd `json:"external,omitempty"`
}

// ManagedEtcd is an etcd that Berth runs on persistent volumes.
type ManagedEtcd struct {
	// Replicas is the number of members: 1, or 3 to survive the loss of one.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Enum=1;3
	Replicas int32 `json:"replicas,omitempty"`
	// Size is the size of each member's volume. The database may fill half of it, up to 8Gi.
	// +optional
	// +kubebuilder:default="8Gi"
	// +kubebuilder:validation:XValidation:rule="quantity(string(self)).compareTo(quantity('256Mi')) >= 0",message="must be at least 256Mi"
	Size *resource.Quantity `json:"size,omitempty"`
	// StorageClassName is the volumes' class. Empty means the cluster's default.
	// +optional
	// +kubebuilder:default=""
	// +kubebuilder:validation:MaxLength=253
	StorageClassName string `json:"storageClassName,omitempty"`

	// MemoryLimit is the memory limit of each member's container: 4Gi by default, and at least 1Gi. A change restarts the members in turn.
	// +optional
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('1Gi')) >= 0",message="must be at least 1Gi"
	MemoryLimit *resource.Quantity `json:"memoryLimit,omitempty"`
}

// defaultMemoryLimit is far above what a member holds, since etcd builds the answer to each list in memory:
// a tenant that reads all of a default quota at once must not end a member that others share.
const defaultMemoryLimit = 4 << 30

// MemoryLimitBytes is the memory limit, or its default.
func (m *ManagedEtcd) MemoryLimitBytes() int64 {
	if m.MemoryLimit == nil {
		return defaultMemoryLimit
	}
	return m.MemoryLimit.Value()
}

// Reasons that only a DataStore gives.
const (
	// ReasonQuorumLost means that too few members run for the store to serve.
	ReasonQuorumLost = "QuorumLost"
	// ReasonMemberDown means that a member does not answer the operator.
	ReasonMemberDown = "MemberDown"
	// ReasonRestartPending means that the leader keeps an earlier Berth's settings until its pod is replaced.
	ReasonRestartPending = "RestartPending"
	// ReasonProxyUnavailable means that the store answers, and no pod of its proxy is ready.
	ReasonProxyUnavailable = "ProxyUnavailable"
)

// ExternalEtcd is an etcd with client certificate authentication and auth enabled.
type ExternalEtcd struct {
	// Endpoints are the members' client URLs, such as https://etcd-0.example.com:2379.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=9
	// +kubebuilder:validation:items:MaxLength=300
	Endpoints []string `json:"endpoints"`
	// CredentialsSecretName names a Secret in Berth's namespace. Its ca.crt is a CA that etcd trusts for clients.
	// Beside it are either ca.key, with which Berth signs its certificate as the user root, or tls.crt and tls.key
	// of a user with the root role. The optional server-ca.crt is for when another CA signed etcd's own certificate.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	CredentialsSecretName string `json:"credentialsSecretName"`
}

// DataStoreStatus is what Berth has seen of a store.
type DataStoreStatus struct {
	// ID is the value of the label berth.dev/datastore-id on the objects made for the store.
	// +optional
	ID string `json:"id,omitempty"`
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, ProxyReady, Degraded, SpaceAvailable, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Endpoints are the URLs at which Berth and the proxy reach the store.
	// +optional
	// +listType=atomic
	Endpoints []string `json:"endpoints,omitempty"`
	// Version is the version that etcd or PostgreSQL last reported. It is empty until the store has answered.
	// +optional
	Version string `json:"version,omitempty"`
	// Tenants is the number of TenantClusters placed on the store, or moving to it.
	// +optional
	// +kubebuilder:default=0
	Tenants int32 `json:"tenants,omitempty"`
	// DirectTenants is the number of tenants whose pods, made by Berth 0.2.0, do not use the proxy yet.
	// +optional
	DirectTenants int32 `json:"directTenants,omitempty"`
	// RetainedTenants is the number of deleted tenants whose data the store still holds, those in their grace period included.
	// +optional
	// +kubebuilder:default=0
	RetainedTenants int32 `json:"retainedTenants,omitempty"`
	// RetainedSize is the size of the data that is kept for deleted tenants, and that restores have replaced, as last measured.
	// +optional
	RetainedSize *resource.Quantity `json:"retainedSize,omitempty"`

	// Size is the size of the largest member's database file, or of the table in PostgreSQL.
	// It follows that to within a tenth, a hundredth of the limit, or 4Mi, whichever is most.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`
	// SizeInUse is how much of that file holds data and its history, as closely as size.
	// +optional
	SizeInUse *resource.Quantity `json:"sizeInUse,omitempty"`
	// Limit is the size at which etcd refuses writes. An etcd older than 3.6 does not tell it.
	// +optional
	Limit *resource.Quantity `json:"limit,omitempty"`
	// InitialRevision is the revision at which a managed store began, and so each new member must.
	// +optional
	InitialRevision int64 `json:"initialRevision,omitempty"`
	// Members are the members of a managed store, in the order of their pods.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=3
	Members []StoreMember `json:"members,omitempty"`
}

// MemberState is the part that a member plays in its store.
// +kubebuilder:validation:Enum=Voting;Joining;Leaving;Rejoining
type MemberState string

// The states of a member.
const (
	// MemberVoting is a full member.
	MemberVoting MemberState = "Voting"
	// MemberJoining is being added to a store that grows.
	MemberJoining MemberState = "Joining"
	// MemberLeaving is lost, and is being removed.
	MemberLeaving MemberState = "Leaving"
	// MemberRejoining was removed, and is being added again with a new volume.
	MemberRejoining MemberState = "Rejoining"
)

// StoreMember is one member of a managed store.
type StoreMember struct {
	// Name is the name of its pod, in Berth's namespace.
	// +required
	Name string `json:"name"`
	// State is Voting; Joining while the store grows; or Leaving and then Rejoining while the member is replaced.
	// +required
	State MemberState `json:"state"`
	// Ready is true while its pod is ready.
	// +required
	Ready bool `json:"ready"`
	// ID is etcd's ID of the member, in hexadecimal.
	// +optional
	ID string `json:"id,omitempty"`
	// ClaimUID identifies the volume claim that holds its data or, while it is Rejoining, the one to discard.
	// +optional
	ClaimUID types.UID `json:"claimUID,omitempty"`
}

// DataStoreList is a list of DataStores.
//
// +kubebuilder:object:root=true
type DataStoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []DataStore `json:"items"`
}
