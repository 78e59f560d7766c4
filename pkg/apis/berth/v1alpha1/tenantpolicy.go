package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TenantPolicy holds limits and defaults for the tenants of some namespaces. A tenant must obey every policy that selects its namespace.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Namespaces",type=integer,JSONPath=`.status.namespaces`
// +kubebuilder:printcolumn:name="Tenants",type=integer,JSONPath=`.status.tenants`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type TenantPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec holds the rules. One that is left out allows everything, except for sidecars, pod annotations and the two rules for workers.
	// +required
	Spec TenantPolicySpec `json:"spec"`

	// Status is what the policy applies to.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status TenantPolicyStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (p *TenantPolicy) GetConditions() []metav1.Condition { return p.Status.Conditions }

// SetConditions replaces the status conditions.
func (p *TenantPolicy) SetConditions(conditions []metav1.Condition) { p.Status.Conditions = conditions }

// TenantPolicySpec holds a policy's rules.
// +kubebuilder:validation:XValidation:rule="!has(self.quota) || has(self.namespaceSelector)",message="a quota needs a namespaceSelector, or it would also bind kube-system and Berth's own namespace"
type TenantPolicySpec struct {
	// NamespaceSelector is matched against the labels of namespaces. Without one, every namespace matches.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// MaxTenants is the most tenants that one namespace may have.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxTenants *int32 `json:"maxTenants,omitempty"`

	// MaxQuota is the most that a tenant's dataStore.quota may be. A tenant that sets none counts as 512Mi.
	// +optional
	// +kubebuilder:validation:XValidation:rule="isQuantity(string(self)) && quantity(string(self)).compareTo(quantity('2Mi')) >= 0",message="must be at least 2Mi, such as 1Gi"
	MaxQuota *resource.Quantity `json:"maxQuota,omitempty"`

	// MaxTTL is the longest ttl of a tenant, a TenantClaim or a TenantAccess. A tenant must then have one, unless a pool made it.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}([.][0-9]{1,9})?[smh]){1,3}$') && duration(self) >= duration('1s')",message="must be a duration of at least 1s in the units s, m and h, such as 168h"
	MaxTTL *metav1.Duration `json:"maxTTL,omitempty"`

	// MaxReplicas is the most control plane pods that a tenant may ask for.
	// +optional
	// +kubebuilder:validation:Minimum=1
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`

	// AllowedTemplates are the TenantTemplates that tenants and pools may name. A tenant may also name none.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	AllowedTemplates []string `json:"allowedTemplates,omitempty"`

	// Require lists what each tenant must have, by its own spec or by its template.
	// +optional
	Require Requirements `json:"require,omitzero"`

	// AllowedAccessRoles are the values that a TenantAccess's clusterRole may have.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	AllowedAccessRoles []string `json:"allowedAccessRoles,omitempty"`

	// AllowedAccessGroups are the groups that a TenantAccess may name. A final * matches any ending. Where a policy
	// has allowedAccessRoles and not this list, no group is allowed, since a group may be bound to any role.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	AllowedAccessGroups []string `json:"allowedAccessGroups,omitempty"`

	// AllowedVersions is a range of Kubernetes versions, such as ">=1.33", ">=1.33.4, <1.35" or "1.33.x || 1.34.3".
	// +optional
	// +kubebuilder:validation:MaxLength=256
	AllowedVersions string `json:"allowedVersions,omitempty"`

	// AllowedEndpointTypes are the values that spec.endpoint.type may have.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=3
	AllowedEndpointTypes []EndpointType `json:"allowedEndpointTypes,omitempty"`

	// AllowedDataStores name the DataStores that may hold the tenants. A tenant that names none is placed on one of these.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=253
	AllowedDataStores []string `json:"allowedDataStores,omitempty"`

	// AllowExtraArgs, if false, refuses every extra flag but those of allowedExtraArgs. It is false by default where that list is given.
	// +optional
	AllowExtraArgs *bool `json:"allowExtraArgs,omitempty"`

	// AllowedExtraArgs name the extra flags that the control plane's programs may be given, such as event-ttl.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=128
	AllowedExtraArgs []string `json:"allowedExtraArgs,omitempty"`

	// AllowedBackupHosts are the S3 servers that backups and restores may use. "*.example.com" matches each name below example.com.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=255
	AllowedBackupHosts []string `json:"allowedBackupHosts,omitempty"`

	// AllowedOIDCHosts are the hosts that an OIDC issuer may have, written as for allowedBackupHosts.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=255
	AllowedOIDCHosts []string `json:"allowedOIDCHosts,omitempty"`

	// AllowedWebhookHosts are the hosts that an authorization webhook may have, written as for allowedBackupHosts.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=255
	AllowedWebhookHosts []string `json:"allowedWebhookHosts,omitempty"`

	// AllowedSidecarImages are the images that sidecars may run. A final * matches any ending, as in registry.example.com/kms:*.
	// Unless some policy of the namespace has this list, no sidecar is allowed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=512
	AllowedSidecarImages []string `json:"allowedSidecarImages,omitempty"`

	// AllowedPodAnnotations are the keys that controlPlane.podAnnotations may have, written in the same way. Unless some
	// policy of the namespace has this list, only the few that the field names are allowed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=512
	AllowedPodAnnotations []string `json:"allowedPodAnnotations,omitempty"`

	// AllowedLabels are the keys that controlPlane.podLabels and endpoint.labels may have, written in the same way.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=512
	AllowedLabels []string `json:"allowedLabels,omitempty"`

	// AllowPrivilegedWorkers lets NodePools have nodes that are privileged pods. Their tenants can then be root on management nodes.
	// Some policy of the namespace must say true, and none may say false.
	// +optional
	AllowPrivilegedWorkers *bool `json:"allowPrivilegedWorkers,omitempty"`

	// AllowedWorkerRanges are IPv4 CIDRs that nodes which are pods or microVMs may reach, although the chart's
	// networkPolicy.blockedRanges covers them. The ranges of all the namespace's policies add up.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.all(c, isCIDR(c.trim()) && !c.contains(':'))",message="each must be an IPv4 CIDR, such as 10.20.0.0/24"
	AllowedWorkerRanges []string `json:"allowedWorkerRanges,omitempty"`

	// Defaults fill in what a tenant's spec.controlPlane leaves out. A running tenant takes up a change of
	// them with its next version, or when its components are refreshed.
	// +optional
	Defaults PolicyDefaults `json:"defaults,omitzero"`

	// Quota is kept as a ResourceQuota in each of the namespaces.
	// +optional
	Quota *corev1.ResourceQuotaSpec `json:"quota,omitempty"`
}

// Requirements are what a policy demands of tenants. False demands nothing.
type Requirements struct {
	// Backup demands a backup.schedule.
	// +optional
	Backup bool `json:"backup,omitempty"`

	// Audit demands an audit policy.
	// +optional
	Audit bool `json:"audit,omitempty"`

	// DeletionProtection demands that field of each new tenant but those of pools. It can be turned off later, in order to delete the tenant.
	// +optional
	DeletionProtection bool `json:"deletionProtection,omitempty"`
}

// PolicyDefaults say where control plane pods run, and how large they are.
type PolicyDefaults struct {
	// NodeSelector limits the pods to management nodes with these labels.
	// +optional
	// +kubebuilder:validation:MaxProperties=32
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations are the pods' tolerations.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// PriorityClassName is the pods' priority class.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// Resources are those of the containers.
	// +optional
	Resources ComponentResources `json:"resources,omitzero"`
}

// ComponentResources are the requests and limits of a control plane's containers.
type ComponentResources struct {
	// APIServer is for kube-apiserver.
	// +optional
	APIServer *corev1.ResourceRequirements `json:"apiServer,omitempty"`

	// ControllerManager is for kube-controller-manager.
	// +optional
	ControllerManager *corev1.ResourceRequirements `json:"controllerManager,omitempty"`

	// Scheduler is for kube-scheduler.
	// +optional
	Scheduler *corev1.ResourceRequirements `json:"scheduler,omitempty"`
}

// TenantPolicyStatus is what a policy applies to.
type TenantPolicyStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Namespaces is the number of namespaces that the policy selects.
	// +optional
	// +kubebuilder:default=0
	Namespaces int32 `json:"namespaces,omitempty"`

	// Tenants is the number of tenants in them.
	// +optional
	// +kubebuilder:default=0
	Tenants int32 `json:"tenants,omitempty"`

	// Versions spells out allowedVersions for the API server, which refuses others when a tenant is applied.
	// +optional
	// +listType=atomic
	Versions []VersionRange `json:"versions,omitempty"`

	// Templates says which rules a tenant would break through each allowed template, for the same purpose.
	// +optional
	// +listType=atomic
	Templates []TemplateVerdict `json:"templates,omitempty"`
}

// VersionRange holds Kubernetes versions as numbers: 1000 times the minor version, plus the patch.
type VersionRange struct {
	// From is the first in the range.
	From int32 `json:"from"`

	// Before is the first after it.
	Before int32 `json:"before"`
}

// TemplateVerdict is what a tenant would break with nothing but a template.
type TemplateVerdict struct {
	// Name is the template's.
	Name string `json:"name"`

	// Breaks maps each rule that is broken to a sentence about it.
	// +optional
	Breaks map[string]string `json:"breaks,omitempty"`
}

// TenantPolicyList is a list of TenantPolicies.
//
// +kubebuilder:object:root=true
type TenantPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TenantPolicy `json:"items"`
}
