package summary

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// running judges a tenant that has been Ready. Ready stays True for as long as it serves.
func running(cc *controllercontext.Context, stall controlloop.Cause) verdict {
	if v, ok := waking(cc, stall); ok {
		return v
	}
	if v, ok := resuming(cc, stall); ok {
		return v
	}
	serves := "The tenant serves at " + key.URL(cc.Object) + "."
	v := verdict{phase: v1alpha1.TenantReady, ready: metav1.ConditionTrue, reason: v1alpha1.ReasonProvisioned, message: serves, work: work(cc)}
	if cc.History().Updating() {
		v.phase = v1alpha1.TenantUpdating
	}
	if cc.History().Updating() && cc.Spec != nil {
		var moving controlloop.Cause
		moving, v.wait = update(cc)
		v.work, v.message = cmp.Or(moving, v.work), serves+" "+cmp.Or(moving, v.wait).Message
	}

	if electing(cc.Object) {
		v.message = cc.Condition(v1alpha1.ConditionControllersActive).Message + " " + v.message
	}
	if cc.History().AwaitsPools {
		v.work = cmp.Or(v.work, shortPool(cc))
	}

	wrong := cmp.Or(trouble(cc.Object), stall)
	if wrong.None() {
		return v
	}
	v.phase, v.message = v1alpha1.TenantDegraded, wrong.Message+" The tenant still serves at "+key.URL(cc.Object)+"."
	if down := outages(cc); len(down) > 0 {
		v.ready, v.reason, v.message = metav1.ConditionUnknown, wrong.Reason, wrong.Message
		if slices.ContainsFunc(down, func(c metav1.Condition) bool { return c.Status == metav1.ConditionFalse }) {
			v.ready = metav1.ConditionFalse
		}
	}
	return v
}

// trouble returns what is wrong with a tenant's parts, the likeliest root cause first.
func trouble(tenant *v1alpha1.TenantCluster) controlloop.Cause {
	for _, conditionType := range tenantstate.Degrading {
		healthy := metav1.ConditionTrue
		if conditionType == v1alpha1.ConditionDegraded {
			healthy = metav1.ConditionFalse
		} else if conditionType == v1alpha1.ConditionControllersActive && handingOver(tenant) {
			continue
		}
		if c := tenantstate.Condition(tenant, conditionType); c.Reason != "" && c.Reason != v1alpha1.ReasonNoNodes && c.Status != healthy {
			return controlloop.Cause{Reason: c.Reason, Message: c.Message}
		}
	}
	return controlloop.Cause{}
}

// work says what is under way.
func work(cc *controllercontext.Context) controlloop.Cause {
	rollingOut := func(format string, args ...any) controlloop.Cause {
		return controlloop.Cause{Reason: v1alpha1.ReasonRollingOut, Message: fmt.Sprintf(format, args...)}
	}
	retried := controlloop.CauseOf(cc.Outcome().First(chain.ClassTransient))
	switch address := cc.Object.Status.Endpoint; {
	case !retried.None() || cc.Spec == nil:
		return retried
	case cc.WantedHost != address.Host || cc.Spec.Endpoint.Type != address.Type ||
		address.Type != v1alpha1.EndpointGateway && key.Port(cc.Spec.Endpoint, address) != address.Port:
		return rollingOut("Moving to a new %s address. Until it works, %s stays advertised.", cc.Spec.Endpoint.Type, key.URL(cc.Object))
	case cc.Holds(v1alpha1.ConditionMoving):
		return controlloop.Cause{Reason: v1alpha1.ReasonMoving, Message: cc.Condition(v1alpha1.ConditionMoving).Message}
	case rotation(cc).Reason == v1alpha1.ReasonRotating:
		return rotation(cc)
	case !cc.RolledOut:
		return rollingOut("Waiting for the control plane pods to match the spec.")
	case electing(cc.Object):
		return rollingOut("%s", cc.Condition(v1alpha1.ConditionControllersActive).Message)
	case cc.Condition(v1alpha1.ConditionAddonsReady).ObservedGeneration < cc.Object.Generation:
		return rollingOut("Waiting for the addons to match the spec.")
	default:
		return cc.TemplatePool
	}
}

// rotation says what an open rotation does, or waits for.
func rotation(cc *controllercontext.Context) controlloop.Cause {
	if c := cc.Condition(v1alpha1.ConditionRotating); c.Status == metav1.ConditionTrue {
		return controlloop.Cause{Reason: c.Reason, Message: c.Message}
	}
	return controlloop.Cause{}
}
