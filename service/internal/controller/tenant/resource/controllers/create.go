package controllers

import (
	"context"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

const (
	active = v1alpha1.ConditionControllersActive
	// electionTimeout outlasts a lease that has to run out by itself, and the start of the next leader.
	electionTimeout = 45 * time.Second
)

// EnsureCreated sets ControllersActive.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	if !cc.Connected {
		unconnected(cc)
		return nil
	}
	cause, known := r.config.Probes.Controllers(cc.Name(), election(cc))
	switch last := cc.Condition(active); {
	case !known && last.Status == metav1.ConditionUnknown && last.Reason != "":
		cc.SetCondition(active, metav1.ConditionUnknown, v1alpha1.ReasonElectingLeader, "The controllers have yet to be checked.")
	case !known: // The result is moments away. What held before stands, so a restart of the operator writes nothing.
	case cause == "":
		cc.Done(active, acting(cc.Spec))
	default:
		reportInactive(cc, last, cause)
	}
	return nil
}

// unconnected never sets the condition False, since the time for an election counts from then.
func unconnected(cc *controllercontext.Context) {
	if cc.History().Started() {
		cc.Unconnected(active)
	} else if !cc.APIServes {
		cc.SetCondition(active, metav1.ConditionUnknown, v1alpha1.ReasonProvisioning, "Waiting for the API server to answer.")
	}
}

func election(cc *controllercontext.Context) tenantapi.Election {
	election := tenantapi.Election{
		Canary:  !key.Disables(cc.Spec, "root-ca-cert-publisher", "root-ca-certificate-publisher-controller"),
		Account: !cc.History().Started() && !key.Disables(cc.Spec, "serviceaccount", "serviceaccount-controller"),
		// A tenant that an older Berth has left Ready has no such condition yet.
		Proven: cc.Holds(active) || cc.Condition(active).Reason == "" && cc.Object.Status.Phase == v1alpha1.TenantReady,
	}
	for _, pod := range cc.Workload.Pods {
		if !pod.Leaving {
			election.Candidates = append(election.Candidates, pod.Candidates...)
		}
	}
	return election
}

func acting(spec *v1alpha1.TenantClusterSpec) string {
	const leading = "The controller manager and the scheduler lead, and renew their leases."
	if off := key.DisabledControllers(spec); len(off) > 0 {
		return "The spec turns off these controllers: " + strings.Join(off, ", ") + ". " + leading
	}
	return leading
}

func reportInactive(cc *controllercontext.Context, last metav1.Condition, cause string) {
	left := electionTimeout
	if last.Status == metav1.ConditionFalse {
		left -= cc.Now.Sub(last.LastTransitionTime.Time)
	}
	if left <= 0 {
		cc.SetCondition(active, metav1.ConditionFalse, v1alpha1.ReasonControllersInactive, controlloop.Sentence("the controllers do not act: "+cause))
		return
	}
	cc.RequeueAfter(left)
	cc.SetCondition(active, metav1.ConditionFalse, v1alpha1.ReasonElectingLeader, "Waiting for the controllers: "+cause+".")
}

// EnsureDeleted has nothing to undo: the checks end with the tenant's probe.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
