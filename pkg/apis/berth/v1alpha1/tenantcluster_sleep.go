package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Sleep says when a tenant sleeps.
type Sleep struct {
	// After is how long no client may have used the tenant, from 5s on. It needs endpoint.type Gateway.
	// A tenant whose nodes run workloads does not sleep for this reason.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[+]?(0|([0-9]*[.]?[0-9]*(ns|us|µs|ms|s|m|h))+)$') && duration(self) >= duration('5s')",message="must be a duration of at least 5s in the units s, m and h, such as 30m or 48h"
	After *metav1.Duration `json:"after,omitempty"`

	// Schedule puts the tenant to sleep and wakes it by the clock, whatever its nodes run.
	// +optional
	Schedule *SleepSchedule `json:"schedule,omitempty"`
}

// SleepSchedule names the times at which a tenant sleeps and wakes.
type SleepSchedule struct {
	// Sleep is a cron expression of five fields, such as "0 20 * * 1-5".
	// +required
	// +kubebuilder:validation:MaxLength=128
	Sleep string `json:"sleep"`

	// Wake is a cron expression of five fields, such as "0 7 * * 1-5".
	// +required
	// +kubebuilder:validation:MaxLength=128
	Wake string `json:"wake"`

	// TimeZone is that of both, by its IANA name, such as Europe/Lisbon. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// SleepStatus is the state of a tenant that has spec.sleep.
type SleepStatus struct {
	// Since is when the tenant went to sleep. It is absent while the tenant is awake.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`

	// AwakeSince is when the tenant was last woken, or given spec.sleep. It is absent while the tenant sleeps.
	// +optional
	AwakeSince *metav1.Time `json:"awakeSince,omitempty"`

	// Maintenance is true while Berth runs the pods of a sleeping tenant for work of its own, such as an upgrade.
	// +optional
	Maintenance bool `json:"maintenance,omitempty"`

	// Settings digests the settings with which the pods last ran. A change starts maintenance.
	// +optional
	Settings string `json:"settings,omitempty"`

	// NodesDue is when maintenance next lets the tenant's nodes renew their certificates. It is absent if there are none.
	// +optional
	NodesDue *metav1.Time `json:"nodesDue,omitempty"`
}

// Stopped reports whether the tenant sleeps, and is to have no pods.
func (s SleepStatus) Stopped() bool { return s.Since != nil && !s.Maintenance }
