package fleetpage

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// unseenAfter is how long the operator may take to write a first status.
const unseenAfter = time.Minute

// The reasons of concerns that no condition gives.
const (
	reasonCertificateExpiring = "CertificateExpiring"
	reasonCAExpiring          = "CAExpiring"
	reasonNotSeen             = "NotSeen"
)

// tone is how good or bad something is.
type tone string

const (
	good     tone = "good"
	neutral  tone = "neutral"
	warning  tone = "warning"
	critical tone = "critical"
)

// concern is a reason for someone to act.
type concern struct {
	Tone    tone        `json:"tone"`
	Reason  string      `json:"reason"`
	Message string      `json:"message"`
	Since   metav1.Time `json:"since"`
	Next    step        `json:"next"`
}

// expected reasons come with a status other than the healthy one, but are no fault.
var expected = []string{
	v1alpha1.ReasonProvisioning, v1alpha1.ReasonTerminating, v1alpha1.ReasonPending, v1alpha1.ReasonNoNodes, v1alpha1.ReasonDisabled,
	v1alpha1.ReasonHibernated, v1alpha1.ReasonHibernating, v1alpha1.ReasonWaking, v1alpha1.ReasonRestoring, v1alpha1.ReasonElectingLeader,
	v1alpha1.ReasonSleeping, v1alpha1.ReasonFallingAsleep, v1alpha1.ReasonWaitingToStart,
}

// needUser reasons call for the user, whatever the type and status of their condition.
var needUser = []string{v1alpha1.ReasonQuotaNearlyUsed, v1alpha1.ReasonMoveFailed, v1alpha1.ReasonWaitingForNodes}

func toneOf(c metav1.Condition) tone {
	if slices.Contains(needUser, c.Reason) {
		return warning
	}
	healthy := metav1.ConditionTrue
	switch c.Type {
	case v1alpha1.ConditionReconciling, v1alpha1.ConditionPaused, v1alpha1.ConditionRotating, v1alpha1.ConditionMoving, v1alpha1.ConditionSleeping:
		return neutral
	case v1alpha1.ConditionDegraded, v1alpha1.ConditionStalled, v1alpha1.ConditionExpiring:
		healthy = metav1.ConditionFalse
	}
	switch {
	case c.Status == healthy:
		return good
	case c.Status == metav1.ConditionUnknown || slices.Contains(expected, c.Reason):
		return neutral
	}
	return warning
}

// concerns has each reason once. Those that are added first come first.
type concerns []concern

func (all *concerns) add(t tone, reason, message string, since metav1.Time) {
	if !slices.ContainsFunc(*all, func(c concern) bool { return c.Reason == reason }) {
		*all = append(*all, concern{Tone: t, Reason: reason, Message: message, Since: since})
	}
}

func (all *concerns) addCondition(t tone, c metav1.Condition) {
	all.add(t, c.Reason, c.Message, c.LastTransitionTime)
}

// addFaults adds those conditions of the types that show a fault.
func (all *concerns) addFaults(t tone, conditions []metav1.Condition, types ...string) {
	for _, conditionType := range types {
		if c := meta.FindStatusCondition(conditions, conditionType); c != nil && toneOf(*c) == warning {
			all.addCondition(t, *c)
		}
	}
}

// addUnseen is for an object that has no status.
func (all *concerns) addUnseen(created metav1.Time, now time.Time) {
	if now.Sub(created.Time) > unseenAfter {
		all.add(warning, reasonNotSeen, "Berth's operator has not reported on it.", created)
	}
}

// withSteps gives each concern the step for its reason, or else the usual one.
func (all concerns) withSteps(byReason map[string]step, usual step) []concern {
	for i, c := range all {
		if next, known := byReason[c.Reason]; known {
			all[i].Next = next
		} else if c.Reason == reasonNotSeen {
			all[i].Next = step{"Check that the operator runs.", "berth check"}
		} else {
			all[i].Next = usual
		}
	}
	return all
}

// step is what to do about a concern.
type step struct {
	Text string `json:"text"`
	// Command lacks the flags that choose the cluster, which the page adds from its scope.
	Command string `json:"command,omitempty"`
}
