package rolloutplan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func holds(t *v1alpha1.TenantCluster, conditionType string) bool {
	return tenantstate.Condition(t, conditionType).Status == metav1.ConditionTrue
}

func latest(t *v1alpha1.TenantCluster) v1alpha1.HistoryEntry {
	if len(t.Status.History) == 0 {
		return v1alpha1.HistoryEntry{}
	}
	return t.Status.History[0]
}

// trouble is what is wrong with a tenant.
type trouble struct {
	message string
	// since is zero for what will not pass by itself.
	since time.Time
	// ofNodes is true if the control plane is well.
	ofNodes bool
}

// troubleOf returns nil for a healthy tenant.
func troubleOf(t *v1alpha1.TenantCluster) *trouble {
	of := func(conditionType string, ofNodes bool) *trouble {
		c := tenantstate.Condition(t, conditionType)
		return &trouble{message: c.Message, since: c.LastTransitionTime.Time, ofNodes: ofNodes}
	}
	switch ready := tenantstate.Condition(t, v1alpha1.ConditionReady); {
	case holds(t, v1alpha1.ConditionPaused):
		return &trouble{message: "It is paused, so its health is not known."}
	case holds(t, v1alpha1.ConditionStalled):
		return &trouble{message: tenantstate.Condition(t, v1alpha1.ConditionStalled).Message}
	case t.Status.Version == "":
		return &trouble{message: "It has never been Ready."}
	case holds(t, v1alpha1.ConditionDegraded):
		return of(v1alpha1.ConditionDegraded, false)
	case ready.Status != metav1.ConditionTrue:
		return of(v1alpha1.ConditionReady, false)
	case t.Status.Phase == v1alpha1.TenantDegraded:
		return &trouble{message: ready.Message}
	case tenantstate.NodesUnready(t):
		return of(v1alpha1.ConditionNodesReady, true)
	case tenantstate.Condition(t, v1alpha1.ConditionAddonsRunning).Status == metav1.ConditionFalse:
		return of(v1alpha1.ConditionAddonsRunning, true)
	}
	return nil
}

// settled reports whether Berth has taken up all that is asked of a tenant, and has nothing more to do.
func settled(t *v1alpha1.TenantCluster) bool {
	return t.Status.ObservedGeneration == t.Generation && !holds(t, v1alpha1.ConditionReconciling) &&
		kubeversion.Compare(latest(t).Version, tenantstate.Target(t)) >= 0
}

// steadySince is when a tenant last changed version or came back into service.
func steadySince(t *v1alpha1.TenantCluster) time.Time {
	return slices.MaxFunc([]time.Time{
		latest(t).Time.Time, tenantstate.Condition(t, v1alpha1.ConditionReady).LastTransitionTime.Time,
		tenantstate.Condition(t, v1alpha1.ConditionReconciling).LastTransitionTime.Time,
	}, time.Time.Compare)
}
