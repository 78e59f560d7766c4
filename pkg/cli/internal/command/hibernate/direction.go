package hibernate

import (
	"fmt"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// command is for either hibernating or waking.
type command struct {
	*change.Command

	hibernated bool
	// doing, goal and done are the words for the change as it starts, is waited for and ends.
	doing, goal, done string
	// verb and participle are those for a question about many tenants.
	verb, participle string
	reached          func(*v1alpha1.TenantCluster) bool
	// blocked says whether what has stalled a tenant also holds up the change.
	blocked func(*v1alpha1.TenantCluster) bool
}

func (c command) judge(cluster *kube.Cluster, name string, t *v1alpha1.TenantCluster) (change.Step, error) {
	switch {
	case t == nil || t.DeletionTimestamp != nil:
		return change.Step{}, fmt.Errorf("tenant %q was deleted before it could %s", name, c.goal)
	// What a tenant inherits is in its status, which may be from before the change.
	case tenantstate.Asked(t).Hibernated != c.hibernated && (t.Spec.TemplateName == "" || tenant.Current(t)):
		return change.Step{}, fmt.Errorf("tenant %q will not %s: something else set spec.hibernated to %t", name, c.goal, !c.hibernated)
	case tenant.Current(t) && c.reached(t):
		return change.Step{Done: true}, nil
	case tenantstate.Paused(t):
		return change.WhilePaused(cluster, t), nil
	case !tenant.Current(t):
		return change.Step{Unseen: true}, nil
	case tenant.Stall(t) == "":
		return change.Step{Message: tenant.Ready(t).Message}, nil
	case !c.blocked(t):
		// Should the wait time out after all, it ends with the likeliest cause.
		return change.Step{Message: tenant.Ready(t).Message + " " + tenant.Why(t, v1alpha1.ConditionStalled)}, nil
	}
	return change.Step{}, fmt.Errorf("tenant %q cannot %s: %s\nThe change stands. See more with: %s",
		name, c.goal, tenant.Why(t, v1alpha1.ConditionStalled), cluster.BerthOn(t, "describe"))
}
