package quota

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/tenantapi"
)

// EnsureCreated sets WithinQuota and WithinShare. Until a proxy has reported, what held before stands.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	// The empty set removes the admission policy by which Berth 0.2.0 refused objects.
	if cc.Connected && cc.Record != nil && !cc.Record.Direct() {
		cc.Converge(r.config.Tenants, tenantapi.Set{Name: "quota", Builtin: true})
	}
	if cc.Hold != nil {
		unmeasured(cc, v1alpha1.ReasonRestoring, "The size is not measured during a restore.")
		return nil
	}
	status := &cc.Object.Status
	report, known := r.config.Reports.Observe(cc.Name(), status.DataStore.Name, status.ID)
	if !cc.StoreReady {
		unmeasured(cc, v1alpha1.ReasonDataStoreUnavailable, "The size cannot be measured while the store is not ready.")
	}
	if !cc.StoreReady || !known {
		if last := cc.Condition(v1alpha1.ConditionWithinQuota); last.Status == metav1.ConditionFalse {
			cc.Report(chain.Invalid(last.Reason, "%s", last.Message))
		}
		return nil
	}

	quota := quantity(report.Quota)
	status.Usage = v1alpha1.Usage{Used: shown(report.Used, status.Usage.Used), Quota: quota}
	switch {
	case report.Full():
		cc.Failed(v1alpha1.ConditionWithinQuota, chain.Invalid(v1alpha1.ReasonQuotaExceeded,
			"the quota of %s is used up, so writes that add data are refused; delete objects in the tenant, or raise spec.dataStore.quota", quota))
	case 5*report.Used >= 4*report.Quota:
		cc.SetCondition(v1alpha1.ConditionWithinQuota, metav1.ConditionTrue, v1alpha1.ReasonQuotaNearlyUsed, fmt.Sprintf(
			"The data takes up 80%% or more of the quota of %s. Delete objects in the tenant, or raise spec.dataStore.quota.", quota))
	default:
		cc.Done(v1alpha1.ConditionWithinQuota, fmt.Sprintf("The data takes up less than 80%% of the quota of %s.", quota))
	}
	reportShare(cc, report.Throttled)
	return nil
}

func reportShare(cc *controllercontext.Context, cause string) {
	const remedy = " None is refused. Write less, or move the tenant to a larger or emptier store with berth move."
	switch {
	case cause == proxyreport.Rate:
		cc.SetCondition(v1alpha1.ConditionWithinShare, metav1.ConditionFalse, v1alpha1.ReasonThrottled,
			"Writes are delayed, because they come faster than the tenant's share of a store that others write to."+remedy)
	case cause != "":
		cc.SetCondition(v1alpha1.ConditionWithinShare, metav1.ConditionFalse, v1alpha1.ReasonThrottled,
			"Writes are delayed, because those of the last ten minutes take up the tenant's share of the store's room."+remedy)
	case cc.Condition(v1alpha1.ConditionWithinShare).Reason != "":
		cc.Done(v1alpha1.ConditionWithinShare, "No write is delayed.")
	}
}

// unmeasured withdraws a claim that nothing checks. A limit that is in force stays, and so does its condition.
func unmeasured(cc *controllercontext.Context, reason, message string) {
	if cc.Holds(v1alpha1.ConditionWithinQuota) {
		cc.SetCondition(v1alpha1.ConditionWithinQuota, metav1.ConditionUnknown, reason, message)
	}
}
