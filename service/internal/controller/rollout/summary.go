package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/rolloutplan"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/rollout/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// summarize derives the phase and the top conditions from the tenants' states.
func summarize(cc *controllercontext.Context) {
	status, outcome := &cc.Object.Status, cc.Outcome()
	retried := controlloop.CauseOf(outcome.First(chain.ClassTransient))
	if !cc.Planned && !retried.None() {
		controlloop.SetProgress(cc.Pass, retried, controlloop.Cause{})
		return
	}
	status.ObservedGeneration, status.Counts = cc.Object.Generation, rolloutplan.Count(status.Tenants)
	var cause, work, stall controlloop.Cause
	status.Phase, cause = phase(cc.Object)
	if invalid := controlloop.CauseOf(outcome.First(chain.ClassInvalid)); !invalid.None() {
		status.Phase, cause = v1alpha1.RolloutHalted, invalid
	}
	ready := metav1.ConditionFalse
	switch {
	case cc.Object.DeletionTimestamp != nil:
		cause = controlloop.Cause{
			Reason: v1alpha1.ReasonTerminating, Message: cmp.Or(controlloop.CauseOf(outcome.First(chain.ClassWaiting)).Message, "Letting go of the tenants."),
		}
		work = cause
	case status.Phase == v1alpha1.RolloutHalted:
		stall = cause
	case status.Phase == v1alpha1.RolloutComplete:
		ready = metav1.ConditionTrue
	case status.Phase != v1alpha1.RolloutPaused:
		work = cause
	}
	cc.SetCondition(v1alpha1.ConditionReady, ready, cause.Reason, cause.Message)
	controlloop.SetProgress(cc.Pass, cmp.Or(retried, work), stall)
}

func phase(r *v1alpha1.FleetRollout) (v1alpha1.RolloutPhase, controlloop.Cause) {
	n := r.Status.Counts
	says := func(reason, more string) controlloop.Cause {
		return controlloop.Cause{
			Reason: reason, Message: fmt.Sprintf("%d of %d tenants are done, %d skipped and %d failed.%s", n.Done, n.Total, n.Skipped, n.Failed, more),
		}
	}
	first := func(state v1alpha1.RolloutState) v1alpha1.RolloutTenant {
		return r.Status.Tenants[slices.IndexFunc(r.Status.Tenants, func(t v1alpha1.RolloutTenant) bool { return t.State == state })]
	}
	in := func(state v1alpha1.RolloutState, count int32, doing string) string {
		t := first(state)
		return fmt.Sprintf(" In wave %s, %s %s. %s", t.Wave, named(t, count), doing, t.Message)
	}
	edited := slices.IndexFunc(r.Status.Tenants, func(t v1alpha1.RolloutTenant) bool { return t.Reason == v1alpha1.ReasonTemplateChanged })
	switch {
	case n.Failed > r.Spec.MaxFailures:
		t := first(v1alpha1.StateFailed)
		return v1alpha1.RolloutHalted, controlloop.Cause{Reason: v1alpha1.ReasonRolloutHalted, Message: fmt.Sprintf(
			"Tenant %s failed in wave %s: %s Nothing new is started. Fix the cause and run berth rollout resume %s, or delete the rollout.",
			named(t, n.Failed), t.Wave, t.Message, r.Name)}
	case edited >= 0:
		return v1alpha1.RolloutHalted, controlloop.Cause{Reason: v1alpha1.ReasonTemplateChanged, Message: fmt.Sprintf(
			"%s To carry the template as it is now, from the first wave, run berth rollout resume %s.", r.Status.Tenants[edited].Message, r.Name)}
	case n.Total == 0:
		return v1alpha1.RolloutComplete, controlloop.Cause{Reason: v1alpha1.ReasonComplete, Message: "The rollout selects no tenant."}
	case n.Pending+n.Updating+n.Soaking == 0 && behind(r) != "":
		return v1alpha1.RolloutWaiting, controlloop.Cause{Reason: v1alpha1.ReasonTenantsBehind, Message: behind(r) + " " + says("", "").Message}
	case n.Pending+n.Updating+n.Soaking == 0:
		return v1alpha1.RolloutComplete, says(v1alpha1.ReasonComplete, "")
	case r.Spec.Paused:
		return v1alpha1.RolloutPaused, says(chain.ReasonPaused, " No further one is started while spec.paused is true.")
	case n.Updating > 0:
		return v1alpha1.RolloutProgressing, says(v1alpha1.ReasonProgressing, strings.TrimRight(in(v1alpha1.StateUpdating, n.Updating, "updating"), " "))
	case n.Soaking > 0:
		return v1alpha1.RolloutSoaking, says(v1alpha1.ReasonSoaking, strings.TrimRight(in(v1alpha1.StateSoaking, n.Soaking, "soaking"), " "))
	default:
		return v1alpha1.RolloutProgressing, says(v1alpha1.ReasonProgressing, in(v1alpha1.StatePending, 1, "waiting"))
	}
}

// behind names the tenants that keep a rollout from completing, or returns "".
func behind(r *v1alpha1.FleetRollout) string {
	const maxNamed = 5
	var names []string
	for _, t := range r.Status.Tenants {
		if t.Behind {
			names = append(names, fmt.Sprintf("%s/%s (%s)", t.Namespace, t.Name, t.Reason))
		}
	}
	if len(names) == 0 {
		return ""
	} else if len(names) > maxNamed {
		names = append(names[:maxNamed], fmt.Sprintf("and %d more", len(names)-maxNamed))
	}
	return "Not yet at the target: " + strings.Join(names, ", ") + "."
}

func named(t v1alpha1.RolloutTenant, count int32) string {
	if count > 1 {
		return fmt.Sprintf("%s/%s (and %d more)", t.Namespace, t.Name, count-1)
	}
	return t.Namespace + "/" + t.Name
}

// transitions leaves out the changes between Progressing and Soaking, of which there are two for each tenant.
func transitions(before, after *v1alpha1.FleetRollout) (events []controlloop.Event) {
	moving := func(r *v1alpha1.FleetRollout) bool {
		return r.Status.Phase == v1alpha1.RolloutProgressing || r.Status.Phase == v1alpha1.RolloutSoaking
	}
	if !moving(before) || !moving(after) {
		events = controlloop.ReadyEvents[*v1alpha1.FleetRollout]("Rollout")(before, after)
	}
	if len(events) == 0 && moving(after) && before.Status.Wave != after.Status.Wave {
		events = append(events, controlloop.Event{
			Type: corev1.EventTypeNormal, Reason: v1alpha1.ReasonProgressing, Action: "Wave " + after.Status.Wave, Message: "Wave " + after.Status.Wave + " begins.",
		})
	}
	return events
}
