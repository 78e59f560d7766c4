package upgrade

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/change"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// goal is the version that a tenant is to reach.
type goal struct {
	cluster      *kube.Cluster
	name, target string
}

func (g goal) judge(t *v1alpha1.TenantCluster) (change.Step, error) {
	switch {
	case t == nil || t.DeletionTimestamp != nil:
		return change.Step{}, fmt.Errorf("tenant %q was deleted before it reached %s", g.name, g.target)
	case tenant.WantedVersion(t) != g.target:
		return change.Step{}, fmt.Errorf("tenant %q is no longer moving to %s: something else set spec.version to %q",
			g.name, g.target, tenantstate.AskedVersion(t))
	case tenant.Current(t) && g.reached(t):
		return change.Step{Done: true}, nil
	case tenantstate.Paused(t):
		return change.WhilePaused(g.cluster, t), nil
	case !tenant.Current(t):
		return change.Step{Unseen: true}, nil
	case tenantstate.InHibernation(t):
		return change.Step{}, fmt.Errorf("tenant %q is hibernated, so it cannot reach %s now\nThe change stands, and goes on after: %s",
			g.name, g.target, g.cluster.BerthOn(t, "wake"))
	case t.Status.Phase == v1alpha1.TenantRestoring:
		return change.Step{Message: "The tenant is being restored, and the upgrade goes on after that."}, nil
	}

	reconciling := tenantstate.Condition(t, v1alpha1.ConditionReconciling)
	resting := reconciling.Status == metav1.ConditionFalse
	switch {
	case tenantstate.Condition(t, v1alpha1.ConditionStalled).Status == metav1.ConditionTrue:
		return change.Step{}, fmt.Errorf("tenant %q has stalled on its way to %s: %s\nThe change stands. See more with: %s",
			g.name, g.target, tenant.Why(t, v1alpha1.ConditionStalled), g.cluster.BerthOn(t, "describe"))
	case resting && reconciling.Reason == v1alpha1.ReasonKubeletSkew:
		return change.Step{},
			fmt.Errorf("tenant %q is blocked on its way to %s: %s\nThe change stands, and goes on once those kubelets are upgraded. List them with: %s",
				g.name, g.target, terminal.Line(reconciling.Message), g.cluster.BerthOn(t, "upgrade", "--version", g.target, "--plan"))
	case resting && tenantstate.WaitsForNodes(t) && g.served(t):
		return change.Step{Done: true}, nil
	}
	return change.Step{Message: progress(t)}, nil
}

// served reports whether the control plane runs the target, and is to stay there.
func (g goal) served(t *v1alpha1.TenantCluster) bool {
	return t.Status.Version == g.target && cmp.Or(t.Status.StepVersion, g.target) == g.target
}

// reached reports whether the whole tenant, nodes included, is at the target.
func (g goal) reached(t *v1alpha1.TenantCluster) bool {
	if !g.served(t) {
		return false
	}
	if history := t.Status.History; len(history) > 0 && history[0].Version == g.target {
		return history[0].Type == v1alpha1.HistoryUpdated || history[0].Type == v1alpha1.HistoryCreated
	}
	// Taking back a target that never ran changes nothing, so it need not add to the history.
	return t.Status.Phase == v1alpha1.TenantReady
}

// progress prefers a fault to the work under way, so that a timeout ends with the cause.
func progress(t *v1alpha1.TenantCluster) string {
	message := tenant.Ready(t).Message
	for _, kind := range []string{v1alpha1.ConditionReconciling, v1alpha1.ConditionDegraded} {
		if condition := tenantstate.Condition(t, kind); condition.Status == metav1.ConditionTrue {
			message = condition.Message
		}
	}
	if t.Status.StepVersion == "" {
		return message
	}
	return t.Status.StepVersion + ": " + message
}
