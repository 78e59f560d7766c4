package quota

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/store/meter"
	"berth.dev/berth/service/internal/tenantapi"
)

// EnsureCreated sets WithinQuota. The refusal inside the tenant says why, and the store's role is what its admin cannot undo.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	// During a restore the store holds the data twice.
	if cc.Hold != nil {
		r.config.Meters.Forget(cc.Name())
		unmeasured(cc, v1alpha1.ReasonRestoring, "The size is not measured during a restore.")
		return nil
	}
	status, used, known := &cc.Object.Status, int64(0), false
	if cc.Store != nil && cc.StoreReady {
		scope, err := meter.ScopeOf(ctx, r.config.Records, cc.Name(), status.ID, status.DataStore)
		if err != nil {
			cc.Report(err)
			return nil
		}
		used, known = r.config.Meters.Observe(cc.Name(), cc.Store, scope)
	} else {
		unmeasured(cc, v1alpha1.ReasonDataStoreUnavailable, "The size cannot be measured while the store is not ready.")
	}
	if !known {
		// What held before stands, so a restart of the operator neither writes nor lifts a limit.
		if last := cc.Condition(v1alpha1.ConditionWithinQuota); last.Status == metav1.ConditionFalse {
			cc.Report(chain.Invalid(last.Reason, "%s", last.Message))
		}
		return nil
	}

	quota := quantity(cc.Spec.DataStore.QuotaBytes())
	status.Usage = v1alpha1.Usage{Used: shown(used, status.Usage.Used), Quota: quota}
	reason := level(used, quota.Value())
	if err := cc.Store.SetWritable(ctx, status.ID, reason != v1alpha1.ReasonStoreReadOnly); err != nil {
		cc.Report(err)
		return nil
	}
	refused, err := r.refuse(cc, reason == v1alpha1.ReasonQuotaExceeded || reason == v1alpha1.ReasonStoreReadOnly)
	if err != nil {
		return err
	}

	switch reason {
	case v1alpha1.ReasonStoreReadOnly:
		cc.Failed(v1alpha1.ConditionWithinQuota, chain.Invalid(reason,
			"the data has reached one and a half times the quota of %s, so the store takes no write of this tenant, deletions included; raise spec.dataStore.quota",
			quota))
	case v1alpha1.ReasonQuotaExceeded:
		effect := "new objects are refused"
		if refused.Failure != "" {
			effect = "new objects should be refused (" + refused.Failure + ")"
		} else if !refused.Known {
			effect = "new objects will be refused once the API server has Berth's admission policy"
		}
		cc.Failed(v1alpha1.ConditionWithinQuota, chain.Invalid(reason,
			"the data is over the quota of %s, so %s; delete objects in the tenant, or raise spec.dataStore.quota", quota, effect))
	case v1alpha1.ReasonQuotaNearlyUsed:
		cc.SetCondition(v1alpha1.ConditionWithinQuota, metav1.ConditionTrue, reason, fmt.Sprintf(
			"The data takes up 80%% or more of the quota of %s. Delete objects in the tenant, or raise spec.dataStore.quota.", quota))
	default:
		cc.Done(v1alpha1.ConditionWithinQuota, fmt.Sprintf("The data takes up less than 80%% of the quota of %s.", quota))
	}
	return nil
}

// unmeasured withdraws a claim that nothing checks. A limit that is in force stays, and so does its condition.
func unmeasured(cc *controllercontext.Context, reason, message string) {
	if cc.Holds(v1alpha1.ConditionWithinQuota) {
		cc.SetCondition(v1alpha1.ConditionWithinQuota, metav1.ConditionUnknown, reason, message)
	}
}

// refuse keeps the admission policy in the tenant while it is over its quota, and prunes it afterwards.
func (r *Resource) refuse(cc *controllercontext.Context, over bool) (controllercontext.Inside, error) {
	set := tenantapi.Set{Name: "quota", Builtin: true}
	if over {
		if err := set.Add(refusal(cc.Object.Status.Usage.Quota)...); err != nil {
			return controllercontext.Inside{}, err
		}
	}
	if !cc.Connected {
		return controllercontext.Inside{}, nil
	}
	return cc.Converge(r.config.Tenants, set), nil
}
