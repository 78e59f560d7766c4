package restore

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// A step that keeps failing is tried for about five minutes.
const (
	maxFailures  = 15
	longestDelay = 30 * time.Second
)

var doing = map[v1alpha1.RestoreStep]string{
	"":                        "Looking for the backup.",
	v1alpha1.RestoreVerifying: "Verifying the backup.",
	v1alpha1.RestoreStopping:  "Stopping the tenant.",
	v1alpha1.RestoreCopying:   "Copying the backup to the store.",
	v1alpha1.RestoreStarting:  "Starting the tenant on the restored data.",
}

// summarize decides what an error means for the restore, and sets the conditions.
func summarize(cc *controllercontext.Context) {
	status := &cc.Object.Status
	status.ObservedGeneration = cc.Object.Generation
	var problem *chain.Error
	if errs := cc.Outcome().Errors; len(errs) > 0 {
		problem = errs[0]
	}
	switch {
	case cc.Delayed:
	case cc.Object.DeletionTimestamp != nil:
		cause := controlloop.Cause{Reason: v1alpha1.ReasonTerminating, Message: controlloop.CauseOf(problem).Message}
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
		controlloop.SetProgress(cc.Pass, cause, controlloop.Cause{})
	case status.Phase == v1alpha1.TaskComplete:
		complete(cc)
	case status.Phase != v1alpha1.TaskFailed:
		progress(cc, problem)
	}
}

func progress(cc *controllercontext.Context, problem *chain.Error) {
	status, now := &cc.Object.Status, metav1.NewTime(cc.Now)
	status.Phase, status.RetryAt = cmp.Or(status.Phase, v1alpha1.TaskPending), nil
	if status.Phase == v1alpha1.TaskRunning {
		status.StartedAt = cmp.Or(status.StartedAt, &now)
	}
	work, stall := controlloop.CauseOf(problem), controlloop.Cause{}
	switch {
	case problem == nil:
		work = controlloop.Cause{Reason: string(status.Phase), Message: doing[status.Step]}
	case problem.Class == chain.ClassTransient:
		if status.Failures++; status.Failures >= maxFailures && status.Step != v1alpha1.RestoreStarting {
			fail(cc, controlloop.Cause{
				Reason: work.Reason, Message: fmt.Sprintf("%s That was try %d; create another TenantRestore once this is fixed.", work.Message, status.Failures),
			})
			return
		}
		status.RetryAt = &metav1.Time{Time: cc.Now.Add(delay(status.Failures))}
	case problem.Class == chain.ClassInvalid && !cc.Switched():
		fail(cc, work)
		return
	case problem.Class == chain.ClassInvalid:
		// After the switch, the only way is forward.
		cc.RequeueAfter(longestDelay)
		stall = work
	case cc.NeedsUser:
		stall = work
	}
	cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, work.Reason, work.Message)
	controlloop.SetProgress(cc.Pass, work, stall)
}

func delay(failures int32) time.Duration {
	return min(time.Second<<min(max(failures-1, 0), 8), longestDelay)
}

func fail(cc *controllercontext.Context, cause controlloop.Cause) {
	status := &cc.Object.Status
	status.Phase, status.FinishedAt = v1alpha1.TaskFailed, &metav1.Time{Time: cc.Now}
	if status.Step != v1alpha1.RestoreStarting && cause.Reason != v1alpha1.ReasonTenantNotFound {
		cause.Message += " No data was replaced."
	}
	cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
	controlloop.SetProgress(cc.Pass, controlloop.Cause{}, cause)
	// The next pass undoes what was begun.
	cc.RequeueAfter(0)
}

func complete(cc *controllercontext.Context) {
	status := &cc.Object.Status
	if status.FinishedAt != nil && cc.Condition(v1alpha1.ConditionReady).Status == metav1.ConditionTrue {
		return // The message tells what was seen at the end.
	}
	status.FinishedAt, status.RetryAt = &metav1.Time{Time: cc.Now}, nil
	// The next pass forgets the backup's keys.
	cc.RequeueAfter(0)

	message := []string{
		fmt.Sprintf("TenantCluster %s got the %d objects of %s, in DataStore %s.", cc.TenantName().Name, status.Objects, status.Location, status.DataStore.Name),
	}
	if cc.Tenant != nil && tenantstate.InHibernation(cc.Tenant) {
		message = append(message, "It is hibernated, so it has not served them yet.")
	}
	if cc.Kept(status.PreviousDataStore) {
		message = append(message,
			fmt.Sprintf("Its earlier data is kept under %s for the grace period, and berth restore --undo brings it back.", status.PreviousDataStore.Prefix))
	}
	if status.LeftIn != "" {
		message = append(message, fmt.Sprintf("DataStore %s, which it has left, did not answer.", status.LeftIn))
	}
	cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonComplete, strings.Join(message, " "))
	controlloop.SetProgress(cc.Pass, controlloop.Cause{}, controlloop.Cause{})
}

// transitions returns the event for a restore that has just finished.
func transitions(before, after *v1alpha1.TenantRestore) []controlloop.Event {
	if !after.Status.Finished() || before.Status.Phase == after.Status.Phase {
		return nil
	}
	return []controlloop.Event{controlloop.ReadyEvent(after, "Restore", after.Status.Phase == v1alpha1.TaskFailed)}
}
