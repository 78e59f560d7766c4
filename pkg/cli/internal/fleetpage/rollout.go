package fleetpage

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

type rolloutView struct {
	Name     string                   `json:"name"`
	Created  metav1.Time              `json:"created"`
	Phase    v1alpha1.RolloutPhase    `json:"phase"`
	Message  string                   `json:"message"`
	Version  string                   `json:"version"`
	Template string                   `json:"template,omitempty"`
	Wave     string                   `json:"wave"`
	Counts   *v1alpha1.RolloutCounts  `json:"counts,omitempty"`
	Holders  []holder                 `json:"holders,omitempty"`
	Tenants  []v1alpha1.RolloutTenant `json:"tenants,omitempty"`
	Concerns []concern                `json:"concerns,omitempty"`
}

// holder is a tenant that a rollout waits for.
type holder struct {
	v1alpha1.RolloutTenant
	Next step `json:"next,omitzero"`
}

func viewRollout(rollout *v1alpha1.FleetRollout, now time.Time) rolloutView {
	status := &rollout.Status
	view := rolloutView{
		Name: rollout.Name, Created: rollout.CreationTimestamp, Phase: status.Phase, Message: tenantstate.Condition(rollout, v1alpha1.ConditionReady).Message,
		Version: rollout.Spec.Version, Template: rollout.Spec.TemplateName, Wave: status.Wave, Counts: status.Counts, Tenants: status.Tenants,
	}
	for _, t := range status.Tenants {
		if holds(status, t) {
			view.Holders = append(view.Holders, holder{t, holderStep(t)})
		}
	}
	slices.SortStableFunc(view.Holders, func(a, b holder) int { return cmp.Compare(a.rank(), b.rank()) })
	view.Concerns = rolloutConcerns(rollout, view.Holders, now)
	return view
}

// holds reports whether a rollout cannot go on, or end, until something happens to a tenant.
func holds(status *v1alpha1.FleetRolloutStatus, t v1alpha1.RolloutTenant) bool {
	switch status.Phase {
	case v1alpha1.RolloutHalted:
		return t.State == v1alpha1.StateFailed || t.Reason == v1alpha1.ReasonTemplateChanged
	case v1alpha1.RolloutWaiting:
		return t.Behind
	case v1alpha1.RolloutProgressing, v1alpha1.RolloutSoaking:
		return underWay(t) || t.State == v1alpha1.StatePending && t.Reason != "" && t.Wave == status.Wave
	default:
		return false
	}
}

func underWay(t v1alpha1.RolloutTenant) bool {
	return t.State == v1alpha1.StateUpdating || t.State == v1alpha1.StateSoaking
}

// rank puts a tenant in trouble first, and then those that have a turn.
func (h holder) rank() int {
	switch {
	case h.Reason == v1alpha1.ReasonUnhealthy || h.State == v1alpha1.StateFailed:
		return 0
	case underWay(h.RolloutTenant):
		return 1
	}
	return 2
}

// holderStep is empty for a tenant that needs only time.
func holderStep(t v1alpha1.RolloutTenant) step {
	target := " " + t.Name + " -n " + t.Namespace
	switch {
	case t.State == v1alpha1.StateFailed:
		return step{"Fix the cause, and then resume the rollout.", "berth describe" + target}
	case t.Reason == v1alpha1.ReasonHibernated:
		return step{"Wake it, and the rollout goes on by itself.", "berth wake" + target}
	case t.Reason == v1alpha1.ConditionPaused:
		return step{"Resume it, and the rollout goes on by itself.", "berth resume" + target}
	case t.Reason == v1alpha1.ReasonOutsideWindow:
		return step{"Wait for the window, or change spec.maintenanceWindow.", "kubectl edit tenantcluster" + target}
	case t.Reason == v1alpha1.ReasonOtherRollout:
		return step{"Let the other rollout finish with it, or delete that rollout.", "berth rollout status"}
	case t.Reason == v1alpha1.ReasonClusterAPI:
		return step{Text: "Upgrade its Cluster, or leave it out of the rollout's selector."}
	case t.Reason == "" || t.Reason == v1alpha1.ReasonBusy || t.Reason == v1alpha1.ReasonTemplateChanged:
		return step{}
	}
	return step{"Fix the cause, and the rollout goes on by itself.", "berth describe" + target}
}

// rolloutConcerns leaves out a wait that ends by itself, such as that for a maintenance window.
func rolloutConcerns(rollout *v1alpha1.FleetRollout, holders []holder, now time.Time) []concern {
	var all concerns
	status, ready := &rollout.Status, tenantstate.Condition(rollout, v1alpha1.ConditionReady)
	all.addFaults(warning, status.Conditions, v1alpha1.ConditionStalled)
	switch {
	case len(all) > 0:
	case status.Phase == "" && len(status.Conditions) == 0:
		all.addUnseen(rollout.CreationTimestamp, now)
	case status.Phase == v1alpha1.RolloutHalted || status.Phase == v1alpha1.RolloutWaiting:
		all.add(warning, cmp.Or(ready.Reason, string(status.Phase)), ready.Message, metav1.Time{})
	case len(holders) > 0 && holders[0].Reason == v1alpha1.ReasonUnhealthy:
		h := holders[0]
		all.add(warning, h.Reason, "It waits for "+h.Namespace+"/"+h.Name+": "+h.Message, metav1.Time{})
	}
	resume, show := "berth rollout resume "+rollout.Name, "berth rollout status "+rollout.Name
	return all.withSteps(map[string]step{
		v1alpha1.ReasonRolloutHalted:   {"Fix the cause, and then try the failed tenants again.", resume},
		v1alpha1.ReasonTemplateChanged: {"Start again with the template as it is now, or delete the rollout.", resume},
		v1alpha1.ReasonTenantsBehind:   {"Wake, resume or fix those tenants.", show},
	}, step{"Fix what the message names.", show})
}
