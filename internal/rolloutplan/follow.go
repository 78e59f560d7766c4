package rolloutplan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	defaultDeadline = 30 * time.Minute
	// startTimeout is how long a stored start stands without having reached its tenant, as after a stop of the operator.
	startTimeout = 30 * time.Second
	// nodeTimeout is how long a node or an addon's pod may be unready in a soak, as one is while it joins.
	nodeTimeout = 2 * time.Minute
)

// follow judges a tenant that is under way. Pausing, hibernating or deleting it is a failure: it must not let a bad change go on to others.
func (p *planner) follow(m *member) {
	t := m.tenant
	if t == nil || t.DeletionTimestamp != nil {
		m.set(v1alpha1.StateFailed, v1alpha1.ReasonTerminating, "It was deleted while it was under way.")
		return
	}
	holder, started := t.Annotations[v1alpha1.RolloutAnnotation], cmp.Or(m.Started, &metav1.Time{}).Time
	taken := slices.ContainsFunc(t.Status.History, func(e v1alpha1.HistoryEntry) bool {
		return e.Version == p.Target.Version && !e.Time.Time.Before(started)
	})
	lowered := kubeversion.Compare(tenantstate.Target(t), p.Target.Version) < 0
	switch {
	case lowered && (taken || holder == p.rollout.Name):
		m.set(v1alpha1.StateFailed, v1alpha1.ReasonOverridden, "Something else set it back to %s.", tenantstate.Target(t))
	case m.State == v1alpha1.StateUpdating && holder != p.rollout.Name:
		if p.Rollouts.Has(holder) || p.passed(started.Add(startTimeout)) {
			m.State, m.Started, m.Reason, m.Message = v1alpha1.StatePending, nil, "", ""
		}
	case m.State == v1alpha1.StateUpdating:
		p.followUpdate(m, started)
	}
	if m.State == v1alpha1.StateSoaking {
		p.followSoak(m)
	}
}

func (p *planner) followUpdate(m *member, started time.Time) {
	t, limit := m.tenant, cmp.Or(p.rollout.Spec.ProgressDeadline, &metav1.Duration{Duration: defaultDeadline}).Duration
	wrong := troubleOf(t)
	m.Reason, m.Message = "", ""
	switch stalled := tenantstate.Condition(t, v1alpha1.ConditionStalled); {
	case wrong == nil && settled(t) && p.reached(t):
		m.State, m.Reached = v1alpha1.StateSoaking, new(metav1.NewTime(p.Now))
	case stalled.Status == metav1.ConditionTrue:
		m.set(v1alpha1.StateFailed, stalled.Reason, "%s", stalled.Message)
	case p.passed(started.Add(limit)):
		wrong = cmp.Or(wrong, &trouble{message: tenantstate.Condition(t, v1alpha1.ConditionReconciling).Message})
		m.set(v1alpha1.StateFailed, v1alpha1.ReasonOverdue, "%s It was not at the target within %s.", wrong.message, limit)
	case wrong != nil && !tenantstate.Sleeping(t):
		m.set(v1alpha1.StateUpdating, v1alpha1.ReasonUnhealthy, "%s", wrong.message)
	}
}

func (p *planner) followSoak(m *member) {
	wrong, reached := troubleOf(m.tenant), cmp.Or(m.Reached, &metav1.Time{}).Time
	switch {
	case wrong != nil && (!wrong.ofNodes || p.passed(wrong.since.Add(nodeTimeout))):
		m.set(v1alpha1.StateFailed, v1alpha1.ReasonUnhealthy, "%s It did not stay healthy in its soak.", wrong.message)
	case tenantstate.Condition(m.tenant, v1alpha1.ConditionReady).LastTransitionTime.After(reached):
		m.set(v1alpha1.StateFailed, v1alpha1.ReasonUnhealthy, "It stopped serving for a while in its soak.")
	case p.passed(reached.Add(p.waves[m.wave].soak)) && wrong == nil:
		m.State = v1alpha1.StateDone
	}
}

// reached reports whether a settled tenant is at the target.
func (p *planner) reached(t *v1alpha1.TenantCluster) bool {
	if !p.refreshed(t) {
		return false
	}
	awaitsNodes := p.rollout.Spec.CompleteWhen == v1alpha1.CompleteWhenAllNodes && latest(t).Type == v1alpha1.HistoryUpdating
	return p.Target.Version == "" || kubeversion.Compare(t.Status.Version, p.Target.Version) >= 0 && !awaitsNodes
}

// behind reports whether a tenant that the rollout has passed over is still short of the target.
func (p *planner) behind(m *member) bool {
	t := m.tenant
	if m.State != v1alpha1.StateSkipped && m.State != v1alpha1.StateFailed || t == nil || t.DeletionTimestamp != nil {
		return false
	}
	// A tenant that has never run will start at the version that it asks for.
	if t.Status.Version == "" {
		return p.Target.Version != "" && kubeversion.Compare(tenantstate.Target(t), p.Target.Version) < 0
	}
	// One that runs a newer version is no concern of this rollout, its refresh included.
	newer := p.Target.Version != "" && kubeversion.Compare(t.Status.Version, p.Target.Version) > 0
	return !newer && !p.reached(t)
}
