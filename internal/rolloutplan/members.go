package rolloutplan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/excerpt"
	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

type wave struct {
	name     string
	selector labels.Selector
	soak     time.Duration
}

// TargetOf returns what a rollout's spec asks for. Each retry refreshes anew, since Berth's images may have been fixed.
func TargetOf(rollout *v1alpha1.FleetRollout) (target v1alpha1.RolloutTarget) {
	if rollout.Spec.Version != "" {
		target.Version, _ = kubeversion.Whole(rollout.Spec.Version)
	}
	if target.Template = rollout.Spec.TemplateName; rollout.Spec.RefreshComponents || target.Template != "" {
		target.Refresh = fmt.Sprintf("rollout-%.8s-%d", rollout.UID, rollout.Spec.Retry)
	}
	return target
}

func selectorOf(given *metav1.LabelSelector, field string) (labels.Selector, error) {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(given, &metav1.LabelSelector{}))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return selector, nil
}

func wavesOf(spec v1alpha1.FleetRolloutSpec) (waves []wave, err error) {
	for i, given := range append(slices.Clone(spec.Waves), v1alpha1.Wave{Name: LastWave}) {
		w := wave{name: strings.TrimSpace(given.Name), soak: cmp.Or(given.Soak, spec.Soak, &metav1.Duration{}).Duration}
		if w.selector, err = selectorOf(given.Selector, fmt.Sprintf("spec.waves[%d].selector", i)); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(waves, func(other wave) bool { return other.name == w.name }) {
			return nil, fmt.Errorf("spec.waves: two are named %q; give each a name of its own, other than %q", w.name, LastWave)
		}
		waves = append(waves, w)
	}
	return waves, nil
}

// members returns the selected tenants in the order of their turns, with the states that stand. One that
// is under way or has failed stays a member whatever becomes of it, so that nothing but the user ends a halt.
func (p *planner) members() ([]*member, error) {
	selector, err := selectorOf(p.rollout.Spec.Selector, "spec.selector")
	if err == nil {
		p.waves, err = wavesOf(p.rollout.Spec)
	}
	if err == nil {
		err = p.noteTemplates()
	}
	if err != nil {
		return nil, err
	}
	known := p.standing()
	for i := range p.Fleet.Tenants {
		tenant := &p.Fleet.Tenants[i]
		name := types.NamespacedName{Namespace: tenant.Namespace, Name: tenant.Name}
		if known[name] == nil && selector.Matches(labels.Set(tenant.Labels)) && p.concerns(tenant) {
			known[name] = &member{RolloutTenant: v1alpha1.RolloutTenant{Namespace: name.Namespace, Name: name.Name, State: v1alpha1.StatePending}}
		}
		if m := known[name]; m != nil {
			m.tenant = tenant
		}
	}
	if len(known) > MaxTenants {
		return nil, fmt.Errorf("spec.selector: it selects %d tenants, and a rollout takes at most %d; make several", len(known), MaxTenants)
	}
	for _, m := range known {
		// A tenant keeps the wave that it began in.
		if m.wave = slices.IndexFunc(p.waves, func(w wave) bool { return w.name == m.Wave }); m.wave < 0 && m.tenant != nil {
			m.wave = slices.IndexFunc(p.waves, func(w wave) bool { return w.selector.Matches(labels.Set(m.tenant.Labels)) })
		}
		m.wave = max(m.wave, 0)
		m.Wave = p.waves[m.wave].name
	}
	return slices.SortedFunc(maps.Values(known), func(a, b *member) int {
		return cmp.Or(cmp.Compare(a.wave, b.wave), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}), nil
}

// standing returns the stored states that are not worked out anew in each pass.
func (p *planner) standing() map[types.NamespacedName]*member {
	status, known := &p.rollout.Status, map[types.NamespacedName]*member{}
	for _, stored := range status.Tenants {
		retried := stored.State == v1alpha1.StateFailed && status.Retry != p.rollout.Spec.Retry
		if status.Target == p.Target && stored.State != v1alpha1.StatePending && stored.State != v1alpha1.StateSkipped && !retried {
			known[types.NamespacedName{Namespace: stored.Namespace, Name: stored.Name}] = &member{RolloutTenant: stored}
		}
	}
	return known
}

// set gives a member a state and its cause.
func (m *member) set(state v1alpha1.RolloutState, reason, format string, args ...any) {
	m.State, m.Reason, m.Message = state, reason, fmt.Sprintf(format, args...)
}

// shorten keeps the messages within what a status can hold. The first tenants that have failed or are under way keep the whole cause.
func shorten(members []*member) {
	const maxWhole, wholeRoom, shortRoom = 50, 1500, 240
	whole := 0
	for _, m := range members {
		room := shortRoom
		if (m.underWay() || m.State == v1alpha1.StateFailed) && m.Message != "" && whole < maxWhole {
			room, whole = wholeRoom, whole+1
		}
		m.Message = excerpt.Of(m.Message, room)
	}
}
