// Package rolloutplan decides, as a pure function, how a FleetRollout goes on. The operator acts on the
// result, and "berth rollout plan" prints it.
package rolloutplan

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// LastWave is what the status calls the tenants that no wave selects.
const LastWave = "rest"

// MaxTenants keeps a rollout's status within what etcd stores.
const MaxTenants = 2000

// Fleet is what is true now. The planner changes none of it.
type Fleet struct {
	Now     time.Time
	Tenants []v1alpha1.TenantCluster
	// Rollouts names those that exist. The hold of any other counts for nothing.
	Rollouts sets.Set[string]
	// Revisions gives the present one of each TenantTemplate.
	Revisions map[string]string
	// Policies returns those of a namespace.
	Policies func(namespace string) policyrules.Set
}

// Plan is a rollout's next status, but for its phase and conditions.
type Plan struct {
	Target  v1alpha1.RolloutTarget
	Tenants []v1alpha1.RolloutTenant
	// Templates are the revisions that the rollout carries.
	Templates map[string]string
	// Wave is the first that is not through, or empty.
	Wave string
	// Limit is how many tenants may be under way at once.
	Limit int
	// Wake is when the plan changes though the fleet does not. It is zero for never.
	Wake time.Time
}

// member is a tenant's part in a rollout while it is worked out.
type member struct {
	v1alpha1.RolloutTenant
	// tenant is nil once it has been deleted.
	tenant *v1alpha1.TenantCluster
	wave   int
}

func (m *member) underWay() bool {
	return m.State == v1alpha1.StateUpdating || m.State == v1alpha1.StateSoaking
}

type planner struct {
	Fleet
	Plan
	rollout *v1alpha1.FleetRollout
	waves   []wave
}

// Next returns the plan that follows from a rollout's spec, its stored status, and the fleet. Its error names a faulty field.
func Next(rollout *v1alpha1.FleetRollout, fleet Fleet) (Plan, error) {
	p := &planner{Fleet: fleet, Plan: Plan{Target: TargetOf(rollout)}, rollout: rollout}
	members, err := p.members()
	if err != nil {
		return Plan{}, err
	}
	for _, m := range members {
		if m.underWay() {
			p.follow(m)
		}
		if m.State == v1alpha1.StatePending {
			p.screen(m)
		}
	}
	p.start(members)
	shorten(members)
	for _, m := range members {
		m.Behind = p.behind(m)
		p.Plan.Tenants = append(p.Plan.Tenants, m.RolloutTenant)
	}
	return p.Plan, nil
}

// start begins as many tenants of the first open wave as the limit allows, unless the rollout is paused or over its budget.
func (p *planner) start(members []*member) {
	spec := p.rollout.Spec
	limit, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(spec.MaxConcurrent, &intstr.IntOrString{}), len(members), false) // The CRD admits no other text.
	p.Limit = max(limit, 1)
	room, failed, open := p.Limit, 0, -1
	for _, m := range members {
		if m.underWay() {
			room--
		} else if m.State == v1alpha1.StateFailed {
			failed++
		}
	}
	halted := failed > int(spec.MaxFailures)
	for _, m := range members {
		if open < 0 && (m.underWay() || m.State == v1alpha1.StatePending || halted && m.State == v1alpha1.StateFailed) {
			open, p.Wave = m.wave, m.Wave
		}
		if m.wave == open && m.State == v1alpha1.StatePending && m.Reason == "" && room > 0 && !halted && !spec.Paused {
			m.State, m.Started, room = v1alpha1.StateUpdating, new(metav1.NewTime(p.Now)), room-1
		}
	}
}

// passed reports whether a time has come, and otherwise asks to be woken then.
func (p *planner) passed(when time.Time) bool {
	if !p.Now.Before(when) {
		return true
	}
	if p.Wake.IsZero() || when.Before(p.Wake) {
		p.Wake = when
	}
	return false
}

// Count sums up the states.
func Count(tenants []v1alpha1.RolloutTenant) *v1alpha1.RolloutCounts {
	counts := map[v1alpha1.RolloutState]int32{}
	for _, tenant := range tenants {
		counts[tenant.State]++
	}
	return &v1alpha1.RolloutCounts{
		Total: int32(len(tenants)), Pending: counts[v1alpha1.StatePending], Updating: counts[v1alpha1.StateUpdating], Soaking: counts[v1alpha1.StateSoaking],
		Done: counts[v1alpha1.StateDone], Failed: counts[v1alpha1.StateFailed], Skipped: counts[v1alpha1.StateSkipped],
	}
}
