package nodepool

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/workers/hostkey"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// summarize derives the counts and the top conditions.
func summarize(cc *controllercontext.Context) {
	status, outcome := &cc.Object.Status, cc.Outcome()
	if awaitsFirstList(cc) {
		return
	}
	status.ObservedGeneration = cc.Object.Generation
	if cc.Observed {
		count(cc)
	}

	stall := cmp.Or(controlloop.CauseOf(outcome.First(chain.ClassInvalid)), hostFault(cc))
	var work controlloop.Cause
	for _, err := range outcome.Errors {
		// A wait for a pod to stop says less than the step that it belongs to.
		if err.Reason != v1alpha1.ReasonPending {
			work = cmp.Or(work, controlloop.CauseOf(err))
		}
	}
	if work.Reason == v1alpha1.ReasonDrainBlocked && drainOverdue(cc) {
		stall = cmp.Or(stall, work)
	}
	work = cmp.Or(work, underWay(cc))
	if work.Reason == v1alpha1.ReasonHostsKept {
		stall = controlloop.CauseOf(outcome.First(chain.ClassInvalid))
	}
	if cc.Object.DeletionTimestamp != nil {
		work, stall = controlloop.Cause{Reason: v1alpha1.ReasonTerminating, Message: cmp.Or(work.Message, "Deleting the pool.")}, controlloop.Cause{}
	}

	switch cause := cmp.Or(stall, work); {
	case cause.None():
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable,
			fmt.Sprintf("%d of %d nodes are Ready, and run %s.", status.Replicas, status.Replicas, status.Version))
	case cause.Reason == v1alpha1.ReasonTenantUnavailable && !cc.Nodes.Known:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionUnknown, cause.Reason, cause.Message)
	default:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
	}
	if work.Reason == v1alpha1.ReasonHostsKept {
		work = controlloop.Cause{}
	}
	controlloop.SetProgress(cc.Pass, work, stall)
}

// awaitsFirstList is true in the moments after a restart of the operator. What held before stands until they end.
func awaitsFirstList(cc *controllercontext.Context) bool {
	return cc.Tenant != nil && !cc.Nodes.Known && cc.Nodes.Failure == "" && poolkey.Unavailable(cc.Tenant) == "" &&
		cc.Object.Status.ObservedGeneration == cc.Object.Generation
}

func count(cc *controllercontext.Context) {
	status := &cc.Object.Status
	counted := func(match func(controllercontext.Member) bool) *int32 { return new(int32(len(cc.Members(match)))) }
	status.Replicas, status.ReadyReplicas, status.UpdatedReplicas = *counted(controllercontext.Member.Held), nil, nil
	if cc.Nodes.Known {
		status.ReadyReplicas = counted(controllercontext.Member.Serves)
		status.UpdatedReplicas = counted(func(m controllercontext.Member) bool {
			return m.Staying() && m.Node != nil && m.Node.Version == status.Version && (cc.Template == "" || m.Status.Claim.Template == cc.Template)
		})
	}
}

// hostFault repeats what an agent cannot get past. A join that fails is tried again, and so is no stall.
func hostFault(cc *controllercontext.Context) controlloop.Cause {
	for _, m := range cc.Members(controllercontext.Member.Held) {
		if failure := m.Status.Agent.Failure; failure != nil && failure.Reason != v1alpha1.ReasonJoinFailed && hostkey.Reachable(m.Host) {
			return controlloop.Cause{Reason: failure.Reason, Message: controlloop.Sentence("Host " + m.Name + ": " + failure.Message)}
		}
	}
	return controlloop.Cause{}
}

func drainOverdue(cc *controllercontext.Context) bool {
	return len(cc.Members(func(m controllercontext.Member) bool {
		return m.At(v1alpha1.ClaimDraining, v1alpha1.ClaimLeaving) && cc.Reached(m.Status.Claim.Since.Add(poolkey.ReleaseTimeout(cc.Object)))
	})) > 0
}

// words are the parts of messages that differ between hosts and the other kinds.
type words struct{ lost, missing, unready, settings, released string }

func wordsFor(cc *controllercontext.Context) words {
	if cc.RunsNodes() {
		return words{
			lost:     "The management node of %s is not heard of.",
			missing:  "The worker restarts its kubelet, which then registers again.",
			unready:  "If that lasts, read the log of the worker's pod, and check any CNI that the tenant brings.",
			settings: " and the pool's settings.",
			released: "%s is being drained and released. Its disk is kept for a time, and pods with volumes on it wait until the pool grows again.",
		}
	}
	return words{
		lost:     "Neither the agent nor the kubelet of %s is heard of.",
		missing:  hostkey.NodeMissingAdvice,
		unready:  "If that lasts, check the tenant's CNI, and the kubelet.",
		settings: ".",
		released: "%s is being released.",
	}
}

// underWay names the first worker that is not where the spec wants it, or nothing.
func underWay(cc *controllercontext.Context) controlloop.Cause {
	version, words := cc.Object.Status.Version, wordsFor(cc)
	for _, state := range []struct {
		reason, format string
		match          func(controllercontext.Member) bool
	}{
		{v1alpha1.ReasonHostUnreachable, words.lost, func(m controllercontext.Member) bool { return m.Staying() && m.Lost() }},
		{v1alpha1.ReasonNodeMissing, "The tenant has no Node for %s. " + words.missing, func(m controllercontext.Member) bool {
			return m.Staying() && m.Status.Claim.NodeMissingAt != nil
		}},
		{v1alpha1.ReasonJoining, "%s is joining.", func(m controllercontext.Member) bool { return m.At(v1alpha1.ClaimJoining) }},
		{v1alpha1.ReasonReleasing, words.released, func(m controllercontext.Member) bool { return m.Held() && !m.Staying() }},
		{v1alpha1.ReasonUpdating, "%s is moving to " + version + words.settings, func(m controllercontext.Member) bool {
			return m.At(v1alpha1.ClaimDraining, v1alpha1.ClaimUpgrading)
		}},
		{v1alpha1.ReasonNodesNotReady, "The Node of %s is not Ready. " + words.unready, func(m controllercontext.Member) bool {
			return m.Held() && (m.Node == nil || !m.Node.Ready)
		}},
		{v1alpha1.ReasonUpdating, "%s has yet to move to " + version + words.settings, func(m controllercontext.Member) bool {
			return m.Held() && (!cc.Current(m.Status.Claim) || m.Node != nil && m.Node.Version != version)
		}},
		{v1alpha1.ReasonUpdating, "The Node of %s is being labelled or uncordoned.", func(m controllercontext.Member) bool {
			return m.Held() && cc.Unsettled(m)
		}},
	} {
		if found := cc.Members(state.match); len(found) > 0 {
			return controlloop.Cause{Reason: state.reason, Message: controlloop.Sentence(fmt.Sprintf(state.format, cc.Noun()+" "+found[0].Name))}
		}
	}
	if held := len(cc.Members(controllercontext.Member.Held)); held != poolkey.Replicas(cc.Object) {
		message := fmt.Sprintf("The pool holds %d %ss, and wants %d.", held, cc.Noun(), poolkey.Replicas(cc.Object))
		return controlloop.Cause{Reason: v1alpha1.ReasonReleasing, Message: message}
	}
	return controlloop.Cause{}
}
