package poolplan

import (
	"cmp"
	"math"
	"slices"
	"time"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// replaceAfter is how long an unclaimed tenant may be unready. It holds nothing, so another is the cheapest repair.
const replaceAfter = 10 * time.Minute

// Plan is what a pool does next.
type Plan struct {
	Create int
	Delete []*v1alpha1.TenantCluster
	// Wake is when the plan changes though the tenants do not. It is zero for never.
	Wake time.Time
}

// Size is the number of unclaimed tenants that a pool is to keep.
func Size(pool *v1alpha1.TenantPool) int { return int(*cmp.Or(pool.Spec.Size, new(int32(1)))) }

// Room is the number of tenants that maxSize still lets a pool make.
func (s Stock) Room(pool *v1alpha1.TenantPool) int {
	return max(int(*cmp.Or(pool.Spec.MaxSize, new(int32(math.MaxInt32))))-s.Total, 0)
}

// Next never touches a claimed tenant. It keeps an outdated one until another is ready, so that a bad edit of the template does not empty the pool.
func (s Stock) Next(pool *v1alpha1.TenantPool, now time.Time) Plan {
	size := Size(pool)
	current := s.Current[:min(size, len(s.Current))]
	ready := len(s.readyOf(current...))
	outdated := s.Outdated[:min(size-ready, len(s.readyOf(s.Outdated...)))]
	plan := Plan{
		Create: min(size-len(current), s.Room(pool)),
		Delete: slices.Concat(s.Edited, s.Current[len(current):], s.Outdated[len(outdated):]),
	}
	// The rest goes one at a time, since deletions that do not end must not pile up.
	if s.Leaving > 0 || len(plan.Delete) > 0 {
		return plan
	}
	if plan.Create == 0 && len(outdated) > 0 && ready == len(current) {
		plan.Delete = outdated[len(outdated)-1:]
	}
	for _, t := range current[ready:] {
		// Another would be refused in the same way.
		if t.Status.Phase == v1alpha1.TenantPending {
			continue
		}
		if due := unreadySince(t).Add(replaceAfter); !now.Before(due) {
			plan.Delete, plan.Wake = []*v1alpha1.TenantCluster{t}, time.Time{}
			break
		} else if plan.Wake.IsZero() || due.Before(plan.Wake) {
			plan.Wake = due
		}
	}
	return plan
}

func unreadySince(t *v1alpha1.TenantCluster) time.Time {
	times := []time.Time{t.CreationTimestamp.Time}
	for _, condition := range t.Status.Conditions {
		times = append(times, condition.LastTransitionTime.Time)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
