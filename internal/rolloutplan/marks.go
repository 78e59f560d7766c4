package rolloutplan

import (
	"cmp"
	"maps"
	"time"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// settleTimeout is how long a rollout keeps its hold on a tenant whose version it has taken back.
const settleTimeout = 5 * time.Minute

// Marks returns the annotations that a tenant is to have, for its stored state in a rollout. The state is empty
// for a tenant that is no member, and for all in a deletion. wake, if not zero, is when to ask again.
//
// A rollout holds a tenant from its start to its end. If that end is not Done, and the control plane is
// not at the version, the version is taken back. So is a new revision of its template. The hold then stays until the tenant has settled,
// so that the next rollout does not skip its canary as unhealthy.
func Marks(rollout *v1alpha1.FleetRollout, state v1alpha1.RolloutState, t *v1alpha1.TenantCluster, now time.Time) (marks map[string]string, wake time.Time) {
	held := t.Annotations[v1alpha1.RolloutAnnotation] == rollout.Name
	if state == v1alpha1.StateSoaking || held == (state == v1alpha1.StateUpdating) {
		return t.Annotations, time.Time{}
	}
	marks = map[string]string{}
	maps.Copy(marks, t.Annotations)
	if target := rollout.Status.Target; !held {
		marks[v1alpha1.RolloutAnnotation] = rollout.Name
		delete(marks, v1alpha1.TakenBackAnnotation)
		if kubeversion.Compare(target.Version, tenantstate.Target(t)) > 0 {
			marks[v1alpha1.MinimumVersionAnnotation] = target.Version
		}
		if target.Refresh != "" {
			marks[v1alpha1.RefreshComponentsAnnotation] = target.Refresh
		}
		return marks, time.Time{}
	}

	takenBack, err := time.Parse(time.RFC3339, marks[v1alpha1.TakenBackAnnotation])
	if err != nil && state != v1alpha1.StateDone && t.Status.Version != "" && (kubeversion.Compare(tenantstate.Minimum(t), t.Status.Version) > 0 || canGoBack(t)) {
		marks[v1alpha1.MinimumVersionAnnotation], marks[v1alpha1.TakenBackAnnotation] = t.Status.Version, now.UTC().Format(time.RFC3339)
		return marks, now.Add(settleTimeout)
	}
	stopped := holds(t, v1alpha1.ConditionPaused) || tenantstate.Hibernated(t) || t.DeletionTimestamp != nil
	back := !canGoBack(t) && troubleOf(t) == nil && settled(t) && latest(t).Version == cmp.Or(t.Status.Version, tenantstate.Target(t))
	if wake = takenBack.Add(settleTimeout); now.Before(wake) && !stopped && !back {
		return marks, wake
	}
	delete(marks, v1alpha1.RolloutAnnotation)
	delete(marks, v1alpha1.TakenBackAnnotation)
	// A minimum that raises nothing would only stand in the way of a later edit.
	asked, _ := kubeversion.Whole(tenantstate.AskedVersion(t))
	if tenantstate.Target(t) == asked && kubeversion.Minor(t.Status.StepVersion) <= kubeversion.Minor(asked) {
		delete(marks, v1alpha1.MinimumVersionAnnotation)
	}
	return marks, time.Time{}
}
