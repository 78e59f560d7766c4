package fleetpage

import (
	"cmp"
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
)

// slowDeletion is how long a deletion may take before it counts as stuck.
const slowDeletion = 10 * time.Minute

// degrading are the conditions that can make a tenant Degraded, in the order in which the operator looks for the cause.
var degrading = append(slices.Clone(tenantstate.Degrading), v1alpha1.ConditionStalled)

// tenantConcerns puts the cause of a bad phase first, even before one that is more urgent.
func tenantConcerns(t *v1alpha1.TenantCluster, spec *v1alpha1.TenantClusterSpec, now time.Time) []concern {
	var all concerns
	status := &t.Status
	all.addCauseOfPhase(t, now)
	if meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionWithinQuota) {
		all.addFaults(critical, status.Conditions, v1alpha1.ConditionWithinQuota)
	}
	notice := leafNotice
	if lifetime := spec.Certificates.LeafLifetime; lifetime != nil {
		notice = min(notice, lifetime.Duration/6)
	}
	all.addExpiry(critical, reasonCertificateExpiring, "The certificates have not been renewed, and last only until ", status.Certificates.ExpiresAt, notice, now)

	all.addFaults(warning, status.Conditions, v1alpha1.ConditionStalled, v1alpha1.ConditionExpiring)
	// A first start has neither pods nor nodes for a while, and Stalled says when that is too long.
	starting := status.Phase == v1alpha1.TenantProvisioning
	if !starting && !stopped(t) {
		all.addFaults(warning, status.Conditions, v1alpha1.ConditionDegraded, v1alpha1.ConditionNodesReady, v1alpha1.ConditionAddonsRunning)
	}
	if !starting {
		all.addFaults(warning, status.Conditions, v1alpha1.ConditionBackupCurrent, v1alpha1.ConditionWithinQuota, v1alpha1.ConditionWithinShare,
			v1alpha1.ConditionWithinPolicy, v1alpha1.ConditionMoving, v1alpha1.ConditionRotating, v1alpha1.ConditionReconciling)
	}
	if !stopped(t) && tenantstate.Condition(t, v1alpha1.ConditionTunnelReady).Reason == v1alpha1.ReasonNoAgent {
		all.addFaults(warning, status.Conditions, v1alpha1.ConditionTunnelReady)
	}
	all.addExpiry(warning, reasonCAExpiring, "The CA lasts only until ", status.Certificates.CAExpiresAt, caNotice, now)
	if !tenant.Seen(t) {
		all.addUnseen(t.CreationTimestamp, now)
	}
	if len(all) == 0 {
		return nil
	}
	return all.withSteps(tenantSteps(t))
}

func (all *concerns) addCauseOfPhase(t *v1alpha1.TenantCluster, now time.Time) {
	phase, ready := t.Status.Phase, tenant.Ready(t)
	reason := cmp.Or(ready.Reason, string(phase))
	switch {
	case t.DeletionTimestamp != nil && now.Sub(t.DeletionTimestamp.Time) > slowDeletion:
		all.add(warning, v1alpha1.ReasonTerminating, ready.Message, *t.DeletionTimestamp)
	case phase == v1alpha1.TenantPending:
		all.add(warning, reason, ready.Message, ready.LastTransitionTime)
	case phase == v1alpha1.TenantFailed, phase == v1alpha1.TenantDegraded && ready.Status != metav1.ConditionTrue:
		all.add(critical, reason, ready.Message, ready.LastTransitionTime)
	case phase == v1alpha1.TenantDegraded:
		// While the tenant serves, Ready has the cause in its message, but not as its reason.
		if all.addFaults(warning, t.Status.Conditions, degrading...); len(*all) == 0 {
			all.add(warning, string(phase), ready.Message, metav1.Time{})
		}
	}
}

func (all *concerns) addExpiry(t tone, reason, message string, end *metav1.Time, notice time.Duration, now time.Time) {
	if end != nil && end.Sub(now) < notice {
		all.add(t, reason, message+end.UTC().Format("2006-01-02 15:04 MST")+".", metav1.NewTime(end.Add(-notice)))
	}
}
