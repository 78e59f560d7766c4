package change

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// UntilReady judges a tenant that is starting.
func UntilReady(cluster *kube.Cluster, name string, t *v1alpha1.TenantCluster) (Step, error) {
	if t == nil || t.DeletionTimestamp != nil {
		return Step{}, fmt.Errorf("tenant %q was deleted before it became Ready", name)
	}
	ready := tenant.Ready(t)
	switch {
	case t.Status.Phase == v1alpha1.TenantPending && tenantstate.Condition(t, v1alpha1.ConditionWithinPolicy).Status == metav1.ConditionFalse:
		return Step{}, fmt.Errorf("tenant %q cannot start: %s\nIt stays Pending until the policy allows it",
			name, terminal.Line(ready.Message))
	case t.Status.Phase == v1alpha1.TenantPending:
		return Step{}, fmt.Errorf("tenant %q cannot start: %s\nIt stays Pending until you correct it with: %s",
			name, terminal.Line(ready.Message), cluster.KubectlOn(t, "edit"))
	case t.Status.Phase == v1alpha1.TenantFailed:
		return Step{}, fmt.Errorf("tenant %q failed to start: %s\nBerth keeps trying. See more with: %s",
			name, terminal.Line(ready.Message), cluster.BerthOn(t, "describe"))
	case ready.Status == metav1.ConditionTrue:
		return Step{Done: tenant.Current(t)}, nil
	case tenantstate.Paused(t):
		return WhilePaused(cluster, t), nil
	case tenantstate.Hibernated(t):
		return Step{}, fmt.Errorf("tenant %q was hibernated before it became Ready; wake it with: %s", name, cluster.BerthOn(t, "wake"))
	}
	return Step{Unseen: !tenant.Seen(t), Message: ready.Message}, nil
}
