package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutPhase is a rollout's state in one word.
type RolloutPhase string

// The phases of a rollout.
const (
	// RolloutProgressing means that tenants are updating, or wait for their turn.
	RolloutProgressing RolloutPhase = "Progressing"
	// RolloutSoaking means that all tenants under way have reached the target, and are being watched.
	RolloutSoaking RolloutPhase = "Soaking"
	// RolloutPaused means that no tenant is started, on request.
	RolloutPaused RolloutPhase = "Paused"
	// RolloutHalted means that no tenant is started until the user acts.
	RolloutHalted RolloutPhase = "Halted"
	// RolloutWaiting means that the rollout has done what it can, and tenants that were skipped or failed are still behind its target.
	RolloutWaiting RolloutPhase = "Waiting"
	// RolloutComplete means that no selected tenant is behind the target.
	RolloutComplete RolloutPhase = "Complete"
)

// FleetRolloutStatus is how far a rollout has come. It is all that the operator needs to go on after a restart.
type FleetRolloutStatus struct {
	// Phase is Progressing, Soaking, Paused, Halted, Waiting or Complete.
	// +optional
	Phase RolloutPhase `json:"phase,omitempty"`

	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and Paused. Ready is True once the rollout is complete.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Target is the version or refresh that the rollout is bringing the tenants to.
	// +optional
	Target RolloutTarget `json:"target,omitzero"`

	// Templates gives the revision that each TenantTemplate had when the rollout set out for its target. It carries no other.
	// +optional
	Templates map[string]string `json:"templates,omitempty"`

	// Retry is the last spec.retry that Berth acted on.
	// +optional
	Retry int32 `json:"retry,omitempty"`

	// Wave names the first unfinished wave.
	// +optional
	Wave string `json:"wave,omitempty"`

	// Counts sums up the tenants.
	// +optional
	Counts *RolloutCounts `json:"counts,omitempty"`

	// Tenants are the selected tenants, in the order of their turns.
	// +optional
	// +listType=atomic
	Tenants []RolloutTenant `json:"tenants,omitempty"`
}

// RolloutTarget is what a rollout brings its tenants to.
type RolloutTarget struct {
	// Version is the Kubernetes version, if the rollout has one.
	// +optional
	Version string `json:"version,omitempty"`

	// Refresh is the value that tenants get for the annotation berth.dev/refresh-components, if the rollout refreshes them.
	// +optional
	Refresh string `json:"refresh,omitempty"`

	// Template names the TenantTemplate, if the rollout is for one.
	// +optional
	Template string `json:"template,omitempty"`
}

// RolloutCounts are the numbers of a rollout's tenants in each state.
type RolloutCounts struct {
	// Total is the number of selected tenants.
	Total int32 `json:"total"`
	// Pending is the number that wait for their turn.
	Pending int32 `json:"pending"`
	// Updating is the number that are on their way to the target.
	Updating int32 `json:"updating"`
	// Soaking is the number that have reached the target, and must still stay healthy for a time.
	Soaking int32 `json:"soaking"`
	// Done is the number that stayed healthy at the target.
	Done int32 `json:"done"`
	// Failed is the number that missed the deadline, or did not stay healthy.
	Failed int32 `json:"failed"`
	// Skipped is the number that the rollout left alone.
	Skipped int32 `json:"skipped"`
}

// RolloutState is where one tenant is in a rollout.
type RolloutState string

// The states of a tenant in a rollout.
const (
	StatePending  RolloutState = "Pending"
	StateUpdating RolloutState = "Updating"
	StateSoaking  RolloutState = "Soaking"
	StateDone     RolloutState = "Done"
	StateFailed   RolloutState = "Failed"
	StateSkipped  RolloutState = "Skipped"
)

// RolloutTenant is one tenant's part in a rollout.
type RolloutTenant struct {
	// Namespace is the tenant's namespace.
	Namespace string `json:"namespace"`

	// Name is the tenant's name.
	Name string `json:"name"`

	// Wave names the tenant's wave.
	Wave string `json:"wave"`

	// State is Pending, Updating, Soaking, Done, Failed or Skipped.
	State RolloutState `json:"state"`

	// Reason says in a word why a tenant waits, failed or was skipped.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message gives that reason as a sentence.
	// +optional
	Message string `json:"message,omitempty"`

	// Behind is true for a tenant that was skipped or has failed, and is not at the target. It keeps the rollout from completing.
	// +optional
	Behind bool `json:"behind,omitempty"`

	// Started is when the rollout began to change the tenant.
	// +optional
	Started *metav1.Time `json:"started,omitempty"`

	// Reached is when the tenant was seen at the target. Its soak counts from then.
	// +optional
	Reached *metav1.Time `json:"reached,omitempty"`
}

// MaintenanceWindow is when a FleetRollout may begin to change a tenant. A change that has begun goes on past its end.
type MaintenanceWindow struct {
	// Schedule is when the window opens: a cron expression of five fields, such as "0 2 * * sat".
	// +required
	// +kubebuilder:validation:MaxLength=128
	Schedule string `json:"schedule"`

	// Duration is how long it stays open.
	// +required
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('1m')",message="must be a duration of at least 1m, such as 4h"
	Duration metav1.Duration `json:"duration"`

	// TimeZone is the schedule's, by its IANA name, such as Europe/Lisbon. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}
