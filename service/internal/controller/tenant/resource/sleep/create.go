package sleep

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

const (
	// recheckBusy is needed since the end of work shows only in the status, whose changes start no pass.
	recheckBusy      = 5 * time.Second
	recheckWorkloads = time.Minute
)

// EnsureCreated sets status.sleep and the condition Sleeping.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	if cc.Spec.Sleep == (v1alpha1.Sleep{}) || cc.Spec.Hibernated {
		status.Sleep = v1alpha1.SleepStatus{}
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionSleeping)
		return nil
	}
	c, err := clockOf(cc)
	if err != nil {
		return err
	} else if !c.Next.IsZero() {
		cc.RequeueAfter(c.Next.Sub(cc.Now))
	}
	if since := status.Sleep.Since; since != nil && !c.wakes(since.Time) {
		return r.maintain(ctx, cc, c)
	} else if since != nil || status.Sleep.AwakeSince == nil {
		status.Sleep = v1alpha1.SleepStatus{AwakeSince: new(metav1.NewTime(cc.Now))}
	}
	return r.sleepIfDue(ctx, cc, c)
}

func clockOf(cc *controllercontext.Context) (clock, error) {
	address := cc.Object.Status.Endpoint
	c := clock{lastUsed: tenantstate.LastUsed(cc.Object), seesClients: cc.Spec.Endpoint.Type == v1alpha1.EndpointGateway && address.Kept.Host == ""}
	if after := cc.Spec.Sleep.After; after != nil {
		c.after = after.Duration
	}
	if given := cc.Spec.Sleep.Schedule; given != nil {
		times, err := schedule.ParseSleep(*given)
		if err != nil {
			return c, err
		}
		c.SleepTimes = times.At(cc.Now)
	}
	return c, nil
}

func (r *Resource) sleepIfDue(ctx context.Context, cc *controllercontext.Context, c clock) error {
	status := &cc.Object.Status
	due, reason := c.due(status.Sleep.AwakeSince.Time, cc.Condition(v1alpha1.ConditionReady).LastTransitionTime.Time)
	switch {
	case reason == "" && c.after > 0:
		awake(cc, v1alpha1.ReasonAddressKept, "Clients at the earlier address would go unnoticed. Once none uses it, add %s to spec.endpoint.retiredHosts.",
			status.Endpoint.Kept.Host)
		return nil
	case reason == "":
		awake(cc, v1alpha1.ReasonScheduled, "It stays awake until the schedule's next time to sleep.")
		return nil
	case cc.Now.Before(due):
		cc.RequeueAfter(due.Sub(cc.Now))
		awake(cc, v1alpha1.ReasonRecentlyUsed, "It has not been idle for long enough.")
		return nil
	}
	if work, err := r.work(ctx, cc); err != nil {
		return err
	} else if work != "" {
		cc.RequeueAfter(recheckBusy)
		awake(cc, v1alpha1.ReasonBusy, "It sleeps once this has passed: %s", work)
		return nil
	}
	if reason == v1alpha1.ReasonIdle && r.mayRunWorkloads(cc, due) {
		return nil
	}
	status.Sleep = v1alpha1.SleepStatus{Since: new(metav1.NewTime(cc.Now)), Settings: settings(cc)}
	stop(cc)
	asleep(cc, c)
	return nil
}

// mayRunWorkloads asks anew after each use. While an answer is on its way, the condition stays as it is.
func (r *Resource) mayRunWorkloads(cc *controllercontext.Context, due time.Time) bool {
	if cc.Nodes.Known && len(cc.Nodes.Items) == 0 {
		return false
	}
	round := cc.Now.Truncate(recheckWorkloads)
	cc.RequeueAfter(round.Add(recheckWorkloads).Sub(cc.Now))
	switch found, known := r.config.Tenants.Workload(cc.Name(), fmt.Sprint(due.Unix(), round.Unix())); {
	case !known:
	case found.Failure != "":
		awake(cc, v1alpha1.ReasonWorkloadsRunning, "Its pods cannot be listed, so its nodes may run workloads: %s.", found.Failure)
	case found.Pod != "":
		awake(cc, v1alpha1.ReasonWorkloadsRunning, "Its nodes run workloads, such as the pod %s. Such a tenant sleeps only by spec.sleep.schedule.", found.Pod)
	default:
		return false
	}
	return true
}

func awake(cc *controllercontext.Context, reason, format string, args ...any) {
	cc.SetCondition(v1alpha1.ConditionSleeping, metav1.ConditionFalse, reason, fmt.Sprintf(format, args...))
}

func asleep(cc *controllercontext.Context, c clock) {
	reason, cause, end := v1alpha1.ReasonIdle, "It sleeps, since no client has used it.", " The next connection wakes it."
	if c.Off() {
		reason, cause = v1alpha1.ReasonScheduled, "It sleeps by its schedule."
	}
	if cc.Spec.Endpoint.Type != v1alpha1.EndpointGateway {
		end = " To use it now, see berth wake."
	}
	cc.SetCondition(v1alpha1.ConditionSleeping, metav1.ConditionTrue, reason, cause+end)
}

// EnsureDeleted does nothing: a deletion wakes no tenant.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
