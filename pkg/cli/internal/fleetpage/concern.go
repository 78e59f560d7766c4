package fleetpage

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// The limits for certificates are those of the chart's alerts.
const (
	leafNotice = 14 * 24 * time.Hour
	caNotice   = 60 * 24 * time.Hour
	// unseenAfter is how long the operator may take to write a first status.
	unseenAfter = time.Minute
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
}

// expected reasons come with a status other than the healthy one, but are no fault.
var expected = []string{
	v1alpha1.ReasonProvisioning, v1alpha1.ReasonTerminating, v1alpha1.ReasonPending, v1alpha1.ReasonNoNodes, v1alpha1.ReasonDisabled,
	v1alpha1.ReasonHibernated, v1alpha1.ReasonHibernating, v1alpha1.ReasonWaking, v1alpha1.ReasonRestoring, v1alpha1.ReasonElectingLeader,
	v1alpha1.ReasonSleeping, v1alpha1.ReasonFallingAsleep, v1alpha1.ReasonWaitingToStart,
}

func toneOf(c metav1.Condition) tone {
	healthy := metav1.ConditionTrue
	switch c.Type {
	case v1alpha1.ConditionReconciling, v1alpha1.ConditionPaused, v1alpha1.ConditionRotating, v1alpha1.ConditionMoving, v1alpha1.ConditionSleeping:
		return neutral
	case v1alpha1.ConditionDegraded, v1alpha1.ConditionStalled:
		healthy = metav1.ConditionFalse
	}
	switch {
	case c.Reason == v1alpha1.ReasonQuotaNearlyUsed:
		return warning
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
		*all = append(*all, concern{t, reason, message, since})
	}
}

// addFaults adds those conditions of the types that show a fault.
func (all *concerns) addFaults(t tone, conditions []metav1.Condition, types ...string) {
	for _, conditionType := range types {
		if c := meta.FindStatusCondition(conditions, conditionType); c != nil && toneOf(*c) == warning {
			all.add(t, c.Reason, c.Message, c.LastTransitionTime)
		}
	}
}

func tenantConcerns(t *v1alpha1.TenantCluster, now time.Time) []concern {
	var all concerns
	status, ready := &t.Status, tenant.Ready(t)
	if status.Phase == v1alpha1.TenantFailed || status.Phase == v1alpha1.TenantDegraded && ready.Status != metav1.ConditionTrue {
		all.add(critical, ready.Reason, ready.Message, ready.LastTransitionTime)
	}
	if meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionWithinQuota) {
		all.addFaults(critical, status.Conditions, v1alpha1.ConditionWithinQuota)
	}
	notice := leafNotice
	if lifetime := t.Spec.Certificates.LeafLifetime; lifetime != nil {
		notice = min(notice, lifetime.Duration/6)
	}
	all.addExpiry(critical, "CertificateExpiring", "The certificates have not been renewed, and last only until ", status.Certificates.ExpiresAt, notice, now)

	all.addFaults(warning, status.Conditions, v1alpha1.ConditionStalled)
	// A first start has neither pods nor nodes for a while, and Stalled says when that is too long.
	if status.Phase != v1alpha1.TenantProvisioning {
		all.addFaults(warning, status.Conditions, v1alpha1.ConditionDegraded, v1alpha1.ConditionNodesReady, v1alpha1.ConditionAddonsRunning,
			v1alpha1.ConditionBackupCurrent, v1alpha1.ConditionWithinQuota, v1alpha1.ConditionWithinShare, v1alpha1.ConditionWithinPolicy)
	}
	if tunnel := tenantstate.Condition(t, v1alpha1.ConditionTunnelReady); tunnel.Reason == v1alpha1.ReasonNoAgent {
		all.addFaults(warning, status.Conditions, v1alpha1.ConditionTunnelReady)
	}
	if status.Phase == v1alpha1.TenantDegraded && len(all) == 0 {
		all.add(warning, string(status.Phase), ready.Message, metav1.Time{})
	}
	all.addExpiry(warning, "CAExpiring", "Rotate the CA, which lasts only until ", status.Certificates.CAExpiresAt, caNotice, now)
	if !tenant.Seen(t) && now.Sub(t.CreationTimestamp.Time) > unseenAfter {
		all.add(warning, "NotSeen", "Berth's operator has not reported on this tenant. Run berth check.", t.CreationTimestamp)
	}
	return all
}

func (all *concerns) addExpiry(t tone, reason, message string, end *metav1.Time, notice time.Duration, now time.Time) {
	if end != nil && end.Sub(now) < notice {
		all.add(t, reason, message+end.UTC().Format("2006-01-02 15:04 MST")+".", metav1.NewTime(end.Add(-notice)))
	}
}

func storeConcerns(store *v1alpha1.DataStore) []concern {
	var all concerns
	all.addFaults(critical, store.Status.Conditions, v1alpha1.ConditionReady, v1alpha1.ConditionSpaceAvailable)
	all.addFaults(warning, store.Status.Conditions, v1alpha1.ConditionStalled, v1alpha1.ConditionDegraded)
	return all
}

func rolloutConcerns(rollout *v1alpha1.FleetRollout) []concern {
	var all concerns
	all.addFaults(warning, rollout.Status.Conditions, v1alpha1.ConditionStalled)
	if rollout.Status.Phase == v1alpha1.RolloutHalted && len(all) == 0 {
		all.add(warning, v1alpha1.ReasonRolloutHalted, "No further tenant is started. Run berth rollout status.", metav1.Time{})
	}
	return all
}
