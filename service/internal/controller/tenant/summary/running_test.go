package summary

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

const (
	created  = "Created Creating"
	updating = "Updating " + created
)

const target = "v1.35.0"

func upgrading(w *tt.World) {
	w.Running()
	w.Tenant.Spec.Version, w.Tenant.Status.StepVersion = target, target
}

// podsUpgraded replaces the pod with one of the target.
func podsUpgraded(w *tt.World) { w.Workload.Pods[0].Version = target; rolledOut(w) }

func TestReadyAndUpdating(t *testing.T) {
	idle := nodeless(top("True Provisioned", "False Reconciled", "False NotStalled"))
	rolling := nodeless(top("True Provisioned", "True RollingOut", "False NotStalled"))

	run(t, tt.Cases[state]{
		"stays Ready": {
			Reason: "No transition, no event; and an address that only the operator cannot reach is no fault.",
			Given: func(w *tt.World) {
				w.Running()
				w.Set(v1alpha1.ConditionEndpointReachable, "False", v1alpha1.ReasonEndpointUnreachable)
				rolledOut(w)
			},
			Want:  tt.Result{Conditions: idle},
			State: state{"Ready", "", created},
		},
		"rolling": {
			Reason: "A change that keeps the version is work, not a phase.",
			Given:  (*tt.World).Running,
			Want:   tt.Result{Conditions: rolling},
			State:  state{"Ready", "", created},
		},
		"moving": {
			Reason: "The message says which address holds meanwhile.",
			Given: func(w *tt.World) {
				w.Running()
				w.Adjust = func(cc *controllercontext.Context) { cc.RolledOut, cc.WantedHost = true, "next.example.com" }
			},
			Want:  tt.Result{Conditions: rolling},
			State: state{"Ready", "", created},
			Says:  []string{"https://api.example.com:30443 stays advertised"},
		},
		"retrying": {
			Reason: "A failed write does not degrade a tenant that serves.",
			Given:  func(w *tt.World) { w.Running(); reports(w, outage) },
			Want:   tt.Result{Conditions: nodeless(top("True Provisioned", "True ReconcileError", "False NotStalled")), Errors: []string{"transient ReconcileError"}},
			State:  state{"Ready", "", created},
		},
		"Updating": {
			Reason: "The tenant is Ready while it serves.",
			Given:  upgrading,
			Want:   tt.Result{Conditions: nodeless(top("True Provisioned", "True Updating", "False NotStalled")), RequeueAfter: lifecycle.UpdateDeadline},
			State:  state{"Updating", "Normal Updating", updating},
			Says:   []string{"Moving the control plane to v1.35.0."},
		},
		"Updating and overdue": {
			Reason: "The user is told, and the phase stays.",
			Given:  upgrading,
			Then:   func(w *tt.World) { w.Now = w.Now.Add(lifecycle.UpdateDeadline) },
			Want:   tt.Result{Conditions: tt.Conditions{"Reconciling": "False Overdue", "Stalled": "True Overdue"}},
			State:  state{"Updating", "", updating},
		},
		"updated": {
			Reason: "Every pod runs the target.",
			Given:  upgrading,
			Then:   podsUpgraded,
			Want:   tt.Result{Conditions: tt.Conditions{"Ready": "True Provisioned", "Reconciling": "False Reconciled"}},
			State:  state{"Ready", "Normal Provisioned", "Updated " + updating},
		},
	})
}

func TestDegraded(t *testing.T) {
	podLost := func(w *tt.World) {
		w.Running()
		w.Set(v1alpha1.ConditionDegraded, "True", v1alpha1.ReasonUnavailablePods)
	}
	loseTheRest := func(w *tt.World) {
		w.Set(v1alpha1.ConditionControlPlaneAvailable, "False", v1alpha1.ReasonUnavailablePods)
		w.Set(v1alpha1.ConditionKubeconfigReady, "Unknown", v1alpha1.ReasonUnavailablePods)
	}
	probe := func(status metav1.ConditionStatus) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			w.Set(v1alpha1.ConditionKubeconfigReady, status, v1alpha1.ReasonAPIUnreachable)
			rolledOut(w)
		}
	}
	badEdit := func(w *tt.World) { w.Running(); reports(w, invalidSpec) }

	run(t, tt.Cases[state]{
		"one pod lost": {
			Reason: "The tenant still serves.",
			Given:  podLost,
			Want:   tt.Result{Conditions: nodeless(top("True Provisioned", "True RollingOut", "False NotStalled"))},
			State:  state{"Degraded", "Warning UnavailablePods", created},
			Says:   []string{"Degraded was set by the test. The tenant still serves"},
		},
		"the rest lost too": {
			Reason: "Ready takes the cause. The phase stays, so there is no second event.",
			Given:  podLost,
			Then:   loseTheRest,
			Want:   tt.Result{Conditions: unlisted("APIUnreachable", tt.Conditions{"Ready": "False UnavailablePods"})},
			State:  state{"Degraded", "", created},
		},
		"store down": {
			Reason: "The store is blamed before the pods that it took down.",
			Given: func(w *tt.World) {
				podLost(w)
				loseTheRest(w)
				w.Set(v1alpha1.ConditionDataStoreReady, "False", v1alpha1.ReasonDataStoreUnavailable)
			},
			Want:  tt.Result{Conditions: unlisted("APIUnreachable", top("False DataStoreUnavailable", "True RollingOut", "False NotStalled"))},
			State: state{"Degraded", "Warning DataStoreUnavailable", created},
		},
		"no answer": {
			Reason: "Ready pods do not make a tenant Ready.",
			Given:  probe("False"),
			Want:   tt.Result{Conditions: unlisted("APIUnreachable", top("False APIUnreachable", "False Reconciled", "False NotStalled"))},
			State:  state{"Degraded", "Warning APIUnreachable", created},
		},
		"unobserved": {
			Reason: "What cannot be observed is Unknown, and never healthy.",
			Given:  probe("Unknown"),
			Want:   tt.Result{Conditions: unlisted("APIUnreachable", top("Unknown APIUnreachable", "False Reconciled", "False NotStalled"))},
			State:  state{"Degraded", "Warning APIUnreachable", created},
		},
		"bad edit": {
			Reason: "The tenant serves on, and the user must act.",
			Given:  badEdit,
			Want: tt.Result{
				Conditions: nodeless(top("True Provisioned", "False ValidationFailed", "True ValidationFailed")), Errors: []string{"invalid ValidationFailed"},
			},
			State: state{"Degraded", "Warning ValidationFailed", created},
		},
		"recovered": {
			Reason: "The way back has its one event too.",
			Given:  badEdit,
			Then:   rolledOut,
			Want:   tt.Result{Conditions: top("True Provisioned", "False Reconciled", "False NotStalled")},
			State:  state{"Ready", "Normal Provisioned", created},
		},
	})
}

func TestPassThatStoresAFactKeepsTheStall(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	reports(w, invalidSpec)
	before := summarize(w)
	storesAFact(w)
	after := summarize(w)
	testenv.Equal(t, "phase", v1alpha1.TenantDegraded, after.Status.Phase)
	testenv.Equal(t, "conditions", before.Status.Conditions, after.Status.Conditions)
}

func summarize(w *tt.World) *v1alpha1.TenantCluster {
	cc := w.Context()
	Write(cc, failedAfter)
	w.Tenant.Status = *cc.Object.Status.DeepCopy()
	return cc.Object
}
