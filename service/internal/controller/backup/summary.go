package backup

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// summarize derives the conditions from the phase, and from what held up the pass.
func summarize(cc *controllercontext.Context) {
	status, outcome := &cc.Object.Status, cc.Outcome()
	status.ObservedGeneration, status.Phase = cc.Object.Generation, cmp.Or(status.Phase, v1alpha1.TaskPending)

	var obstacle, none controlloop.Cause
	if len(outcome.Errors) > 0 {
		obstacle = controlloop.CauseOf(outcome.Errors[0])
	}
	stall, last := controlloop.CauseOf(outcome.First(chain.ClassInvalid)), cc.Condition(v1alpha1.ConditionReady)
	notReady := func(cause, stall controlloop.Cause) {
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
		controlloop.SetProgress(cc.Pass, cause, stall)
	}

	switch deleting := cc.Object.DeletionTimestamp != nil; {
	case deleting && obstacle.None() && last.Reason == v1alpha1.ReasonTerminating:
		// What stopped the last try stands while the next one runs.
	case deleting:
		notReady(controlloop.Cause{Reason: v1alpha1.ReasonTerminating, Message: cmp.Or(obstacle.Message, "Deleting the backup.")}, stall)
	case status.Phase == v1alpha1.TaskComplete:
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonComplete,
			fmt.Sprintf("%d objects at revision %d were written to %s.", status.Objects, status.Revision, status.Location))
		controlloop.SetProgress(cc.Pass, none, none)
	case status.Phase == v1alpha1.TaskFailed:
		failure := controlloop.Cause{Reason: cmp.Or(last.Reason, v1alpha1.ReasonBackupFailed), Message: last.Message}
		notReady(failure, failure)
	case status.Phase == v1alpha1.TaskRunning:
		notReady(controlloop.Cause{Reason: v1alpha1.ReasonRunning, Message: "Writing " + status.Location + "."}, none)
	default:
		notReady(cmp.Or(obstacle, controlloop.Cause{Reason: v1alpha1.ReasonPending, Message: "The backup will be started again."}), stall)
	}
}

// transitions returns the event for a backup that has just ended.
func transitions(before, after *v1alpha1.TenantBackup) []controlloop.Event {
	if before.Status.Finished() || !after.Status.Finished() {
		return nil
	}
	return []controlloop.Event{controlloop.ReadyEvent(after, "Backup", after.Status.Phase == v1alpha1.TaskFailed)}
}
