package rolloutplan

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// passingTrouble is how long a tenant that has just turned unhealthy is waited for. To skip it at once could lose a canary to a restart.
const passingTrouble = 30 * time.Second

// workersTimeout is how long a new tenant's first workers are waited for. Those that a policy refuses would hold a rollout for ever.
const workersTimeout = 10 * time.Minute

// screen judges a tenant that has not begun. It is skipped, done already, waiting for a reason, or waiting just for its turn.
func (p *planner) screen(m *member) {
	t, version := m.tenant, p.Target.Version
	holder, wrong := t.Annotations[v1alpha1.RolloutAnnotation], troubleOf(t)
	work := tenantstate.Condition(t, v1alpha1.ConditionReconciling)
	// The rollout's hold starts a sleeper's pods.
	if tenantstate.Sleeping(t) && !holds(t, v1alpha1.ConditionStalled) {
		wrong = nil
	}
	skip := func(reason, format string, args ...any) { m.set(v1alpha1.StateSkipped, reason, format, args...) }
	wait := func(reason, format string, args ...any) { m.set(v1alpha1.StatePending, reason, format, args...) }
	switch {
	case t.DeletionTimestamp != nil:
		skip(v1alpha1.ReasonTerminating, "It is being deleted.")
	case tenantstate.ControlPlane(t) != "":
		skip(v1alpha1.ReasonClusterAPI, "BerthControlPlane %s decides its version.", tenantstate.ControlPlane(t))
	case holds(t, v1alpha1.ConditionPaused):
		skip(v1alpha1.ConditionPaused, "It is paused.")
	case tenantstate.Hibernated(t):
		skip(v1alpha1.ReasonHibernated, "It is hibernated.")
	case holder == p.rollout.Name:
		wait(v1alpha1.ReasonBusy, "It is settling after this rollout's last try.")
	case p.Rollouts.Has(holder):
		wait(v1alpha1.ReasonOtherRollout, "FleetRollout %s is changing it.", holder)
	case version != "" && kubeversion.Compare(tenantstate.Target(t), version) > 0:
		skip(v1alpha1.ReasonNewer, "It asks for %s.", tenantstate.Target(t))
	case wrong != nil && p.passed(wrong.since.Add(passingTrouble)):
		skip(v1alpha1.ReasonUnhealthy, "%s", wrong.message)
	case wrong != nil:
		wait(v1alpha1.ReasonUnhealthy, "%s", wrong.message)
	case tenantstate.WaitsForPools(t) && t.Status.AwaitsPools && p.passed(work.LastTransitionTime.Add(workersTimeout)):
		skip(v1alpha1.ReasonUnhealthy, "%s", work.Message)
	case !settled(t) && work.Status == metav1.ConditionTrue:
		wait(v1alpha1.ReasonBusy, "Another change of it is under way: %s", work.Message)
	case !settled(t):
		wait(v1alpha1.ReasonBusy, "Another change of it is under way.")
	case p.reached(t) && p.needsNoRefresh(t) && !p.Now.Before(steadySince(t).Add(p.waves[m.wave].soak)):
		m.set(v1alpha1.StateDone, v1alpha1.ReasonAlreadyThere, "")
	case p.templateChange(t) != "":
		wait(v1alpha1.ReasonTemplateChanged, "%s", p.templateChange(t))
	default:
		if reason, message := p.blocker(t); reason != "" {
			skip(reason, "%s", message)
		} else if opens := p.opening(t); !p.passed(opens) {
			wait(v1alpha1.ReasonOutsideWindow, "Its maintenance window opens at %s.", opens.Format(time.RFC3339))
		}
	}
}

// blocker says why a healthy tenant could not reach the version.
func (p *planner) blocker(t *v1alpha1.TenantCluster) (reason, message string) {
	version := p.Target.Version
	if version == "" || version == t.Status.Version {
		return "", ""
	}
	if broken := p.Policies(t.Namespace).Version(version); len(broken) > 0 {
		return v1alpha1.ReasonPolicyViolated, broken[0].String() + "."
	}
	if _, err := kubeversion.Steps(t.Status.Version, version, t.Status.StepReleases); err != nil {
		return v1alpha1.ReasonNoRoute, "There is no route: " + err.Error() + "."
	}
	// Those of the control plane's own minor may be a pool's, which would follow each step.
	for _, kubelet := range cmp.Or(t.Status.Nodes, &v1alpha1.NodesStatus{}).Versions {
		if kubeversion.Minor(kubelet) < kubeversion.Minor(t.Status.Version) && !kubeversion.Supports(kubeversion.Minor(version), kubelet) {
			return v1alpha1.ReasonKubeletSkew, fmt.Sprintf("It has kubelets of %s, which %s does not support.", kubelet, version)
		}
	}
	return "", ""
}

// opening is now for a tenant without a window. One with a faulty window is Stalled, and does not get here.
func (p *planner) opening(t *v1alpha1.TenantCluster) time.Time {
	if given := tenantstate.Asked(t).MaintenanceWindow; given != nil {
		if window, err := schedule.ParseWindow(*given); err == nil {
			return window.Next(p.Now)
		}
	}
	return p.Now
}
