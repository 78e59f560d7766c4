package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// FleetRollout moves many tenants to a Kubernetes version, or to the present state of their templates and of Berth's components, in waves.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=berth
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=`.status.wave`
// +kubebuilder:printcolumn:name="Tenants",type=integer,JSONPath=`.status.counts.total`
// +kubebuilder:printcolumn:name="Done",type=integer,JSONPath=`.status.counts.done`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.counts.failed`
// +kubebuilder:printcolumn:name="Skipped",type=integer,JSONPath=`.status.counts.skipped`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
type FleetRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the change that is asked for.
	// +required
	Spec FleetRolloutSpec `json:"spec"`

	// Status is how far the rollout has come.
	// +optional
	// +kubebuilder:default:={"observedGeneration":-1}
	Status FleetRolloutStatus `json:"status,omitzero"`
}

// GetConditions returns the status conditions.
func (r *FleetRollout) GetConditions() []metav1.Condition { return r.Status.Conditions }

// SetConditions replaces the status conditions.
func (r *FleetRollout) SetConditions(conditions []metav1.Condition) { r.Status.Conditions = conditions }

// FleetRolloutSpec describes a rollout.
// +kubebuilder:validation:XValidation:rule="has(self.version) || has(self.templateName) || has(self.refreshComponents) && self.refreshComponents",message="set version, templateName or refreshComponents: true"
type FleetRolloutSpec struct {
	// Selector is matched against the labels of the TenantClusters of all namespaces. Without one, every tenant matches.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Version is the Kubernetes release to reach, such as v1.34.3. A change of it starts the rollout again from its first wave.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.trim().matches('^[vV]?1[.](3[2-9]|[4-9][0-9]|[1-9][0-9]{2})[.](0|[1-9][0-9]{0,2})$')`,message="must be a whole Kubernetes release from v1.32.0 on, such as v1.34.3"
	Version string `json:"version,omitempty"`

	// RefreshComponents gives each tenant the images and pod settings of the running Berth, and the present revision of its template.
	// A change of version does that too, but for the template.
	// +optional
	RefreshComponents bool `json:"refreshComponents,omitempty"`

	// TemplateName limits the rollout to the tenants of this TenantTemplate that have another revision of it, and refreshes them.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be a name of lower-case letters, digits, '-' and '.', with no spaces"
	TemplateName string `json:"templateName,omitempty"`

	// CompleteWhen says when a tenant has reached the version. Managed waits for the control plane and the
	// NodePools. AllNodes also waits for nodes that were joined by hand.
	// +optional
	// +kubebuilder:default=Managed
	CompleteWhen CompleteWhen `json:"completeWhen,omitempty"`

	// Waves go in order. A tenant is in the first that selects it. Those that none selects go last.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Waves []Wave `json:"waves,omitempty"`

	// Soak is how long a tenant must stay healthy after its upgrade, if its wave sets no soak or it is in no wave. The default is 0s.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('0s')",message="must be a duration such as 10m"
	Soak *metav1.Duration `json:"soak,omitempty"`

	// MaxConcurrent is how many tenants may be updating or soaking at once: a number, or a percentage
	// of the selected tenants, rounded down. It is at least 1, which is the default.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 1 : self.matches('^(100|[1-9][0-9]?)%$')",message="must be a number of at least 1, or a percentage from 1% to 100%"
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`

	// ProgressDeadline is how long one tenant may take to reach the target, before it counts as failed. The default is 30m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 30m"
	ProgressDeadline *metav1.Duration `json:"progressDeadline,omitempty"`

	// MaxFailures is how many tenants may fail before the rollout halts.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxFailures int32 `json:"maxFailures,omitempty"`

	// Paused keeps the rollout from starting on further tenants. Tenants that are under way continue, and can still fail.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// Retry gives the failed tenants another try, each time that it is raised.
	// +optional
	Retry int32 `json:"retry,omitempty"`
}

// CompleteWhen says which nodes a rollout waits for.
// +kubebuilder:validation:Enum=Managed;AllNodes
type CompleteWhen string

// The values of CompleteWhen.
const (
	CompleteWhenManaged  CompleteWhen = "Managed"
	CompleteWhenAllNodes CompleteWhen = "AllNodes"
)

// Wave is a group of tenants that must be through before the next begins.
type Wave struct {
	// Name is what the status calls the wave.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Selector chooses among the rollout's tenants. Without one, the wave takes all that are left.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`

	// Soak is how long a tenant must stay healthy at the target to count as done.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('0s')",message="must be a duration such as 10m"
	Soak *metav1.Duration `json:"soak,omitempty"`
}

// FleetRolloutList is a list of FleetRollouts.
//
// +kubebuilder:object:root=true
type FleetRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FleetRollout `json:"items"`
}
