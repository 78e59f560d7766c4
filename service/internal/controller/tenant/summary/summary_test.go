package summary

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/lifecycle"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

const failedAfter = 5 * time.Minute

type state struct {
	Phase string
	// Event is the type and reason of the pass's event, if it has one.
	Event string
	// History is the types of the steps, newest first.
	History string
}

var (
	invalidSpec = chain.Invalid(v1alpha1.ReasonValidationFailed, "spec.version: write another")
	outage      = chain.Transient(chain.ReasonReconcileError, "simulated outage")
)

// run also checks of each case that the next pass, in the same world, has no event.
func run(t *testing.T, cases tt.Cases[state]) {
	var before *v1alpha1.TenantCluster
	write := tt.Method(func(_ context.Context, cc *controllercontext.Context) error {
		before = cc.Object.DeepCopy()
		Write(cc, failedAfter)
		return nil
	})
	tt.Run(t, func(*tt.World) tt.Method { return write }, func(w *tt.World, pass tt.Pass) state {
		var events, steps []string
		for _, step := range pass.Object.Status.History {
			steps = append(steps, string(step.Type))
		}
		if event, ok := Event(before, pass.Object); ok {
			events = append(events, event.Type+" "+event.Reason)
		}
		next := w.Call(write)
		if event, ok := Event(before, next.Object); ok {
			events = append(events, "then "+event.Type+" "+event.Reason)
		}
		return state{string(pass.Object.Status.Phase), strings.Join(events, ", "), strings.Join(steps, " ")}
	}, cases)
}

func top(ready, reconciling, stalled string) tt.Conditions {
	return tt.Conditions{"Ready": ready, "Reconciling": reconciling, "Stalled": stalled}
}

// unlisted adds the conditions of Nodes that cannot be listed.
func unlisted(reason string, c tt.Conditions) tt.Conditions {
	return with(c, tt.Conditions{"NodesReady": "Unknown " + reason, "Upgradeable": "Unknown " + reason})
}

// nodeless adds the conditions of a tenant that is known to have no Node.
func nodeless(c tt.Conditions) tt.Conditions {
	return with(c, tt.Conditions{"NodesReady": "False NoNodes", "Upgradeable": "True Available"})
}

func with(c, more tt.Conditions) tt.Conditions {
	maps.Copy(more, c)
	return more
}

func rolledOut(w *tt.World) { w.Adjust = func(cc *controllercontext.Context) { cc.RolledOut = true } }

func reports(w *tt.World, err error) {
	w.Adjust = func(cc *controllercontext.Context) { cc.RolledOut = true; cc.Report(err) }
}

// storesAFact makes the next pass end early, as clusterstatus does for a new address.
func storesAFact(w *tt.World) {
	w.Adjust = func(cc *controllercontext.Context) {
		cc.Object.Status.Endpoint.ClusterIP = "10.0.0.8"
		w.Must(cc.WriteStatus(context.Background()))
	}
}

func TestEveryStepOfTheChainIsCounted(t *testing.T) {
	testenv.Equal(t, "steps", tt.Steps, tenantstate.Steps)
}

func TestFirstStart(t *testing.T) {
	provisioning := top("False Provisioning", "True Provisioning", "False NotStalled")
	begun := unlisted("Provisioning", provisioning)
	crashing := func(w *tt.World) {
		w.Addressed()
		w.Set(v1alpha1.ConditionControlPlaneAvailable, "False", v1alpha1.ReasonUnavailablePods)
	}
	awaitingBalancer := func(w *tt.World) {
		w.Addressed()
		w.Set(v1alpha1.ConditionControlPlaneAvailable, "False", v1alpha1.ReasonProvisioning)
		w.Set(v1alpha1.ConditionEndpointAvailable, "False", v1alpha1.ReasonNoExternalEndpoint)
	}

	run(t, tt.Cases[state]{
		"Pending": {
			Reason: "A spec that cannot start opens no step of history.",
			Given:  func(w *tt.World) { reports(w, invalidSpec) },
			Want: tt.Result{
				Conditions: unlisted("Provisioning", top("False ValidationFailed", "False ValidationFailed", "True ValidationFailed")),
				Errors:     []string{"invalid ValidationFailed"},
			},
			State: state{"Pending", "Warning ValidationFailed", ""},
			Says:  []string{"spec.version: write another."},
		},
		"Provisioning": {
			Reason: "A start has no event, and is looked at again when it is due.",
			Want:   tt.Result{Conditions: begun, RequeueAfter: lifecycle.CreateDeadline},
			State:  state{"Provisioning", "", "Creating"},
			Says:   []string{fmt.Sprintf("0 of %d completed", len(tt.Steps))},
		},
		"Provisioning once the spec is fixed": {
			Reason: "The old refusal is not held against the new spec.",
			Given: func(w *tt.World) {
				w.Set(v1alpha1.ConditionDataStoreReady, "False", v1alpha1.ReasonValidationFailed)
				reports(w, invalidSpec)
			},
			Then:  func(w *tt.World) { w.Tenant.Generation++; w.Adjust = nil },
			Want:  tt.Result{Conditions: provisioning, RequeueAfter: lifecycle.CreateDeadline},
			State: state{"Provisioning", "", "Creating"},
		},
		"Provisioning with a fresh fault": {
			Reason: "Waiting may cure it. The message counts the steps and gives the fault.",
			Given:  crashing,
			Want:   tt.Result{Conditions: begun, RequeueAfter: failedAfter},
			State:  state{"Provisioning", "", "Creating"},
			Says:   []string{fmt.Sprintf("ControlPlaneAvailable was set by the test. 3 of %d completed.", len(tt.Steps))},
		},
		"Provisioning and overdue": {
			Reason: "A slow load balancer is never Failed, but in the end the user is told.",
			Given:  func(w *tt.World) { awaitingBalancer(w); w.Now = w.Now.Add(lifecycle.CreateDeadline) },
			Want:   tt.Result{Conditions: unlisted("Provisioning", top("False Provisioning", "False Overdue", "True Overdue"))},
			State:  state{"Provisioning", "", "Creating"},
			Says:   []string{"Creating was due by 2026-01-01T12:30:00Z", "EndpointAvailable was set"},
		},
		"Failed": {
			Reason: "The fault has lasted, and Berth keeps trying.",
			Given:  crashing,
			Then:   func(w *tt.World) { w.Now = w.Now.Add(failedAfter) },
			Want:   tt.Result{Conditions: tt.Conditions{"Ready": "False ProvisioningFailed"}, RequeueAfter: lifecycle.CreateDeadline - failedAfter},
			State:  state{"Failed", "Warning ProvisioningFailed", "Creating"},
		},
		"Failed at once": {
			Reason: "No wait cures missing keys.",
			Given:  func(w *tt.World) { w.Placed(); reports(w, chain.Invalid(v1alpha1.ReasonKeysMissing, "restore them")) },
			Want: tt.Result{
				Conditions: unlisted("Provisioning", top("False ProvisioningFailed", "False KeysMissing", "True KeysMissing")),
				Errors:     []string{"invalid KeysMissing"}, RequeueAfter: lifecycle.CreateDeadline,
			},
			State: state{"Failed", "Warning ProvisioningFailed", "Creating"},
		},
		"Provisioning once the fault is cured": {
			Reason: "Failed is not final.",
			Given: func(w *tt.World) {
				crashing(w)
				w.Tenant.Status.FailingSince = new(metav1.NewTime(w.Now.Add(-failedAfter)))
			},
			Then:  func(w *tt.World) { w.Hold(v1alpha1.ConditionControlPlaneAvailable) },
			Want:  tt.Result{Conditions: tt.Conditions{"Ready": "False Provisioning", "Reconciling": "True Provisioning"}, RequeueAfter: lifecycle.CreateDeadline},
			State: state{"Provisioning", "", "Creating"},
		},
		"not Ready on pods of an old template": {
			Reason: "Every step holds, but the pods are about to be replaced.",
			Given:  func(w *tt.World) { w.Addressed(); w.Connected(); w.Hold(tt.Steps...) },
			Want:   tt.Result{Conditions: nodeless(provisioning), RequeueAfter: lifecycle.CreateDeadline},
			State:  state{"Provisioning", "", "Creating"},
		},
		"not Ready before the Nodes are seen": {
			Reason: "Ready comes with a count of Nodes.",
			Given:  func(w *tt.World) { w.Addressed(); w.Hold(tt.Steps...); rolledOut(w) },
			Want:   tt.Result{Conditions: provisioning, RequeueAfter: lifecycle.CreateDeadline},
			State:  state{"Provisioning", "", "Creating"},
		},
		"created with a bad manifest": {
			Reason: "The tenant can be used, and the user is told what to fix.",
			Given: func(w *tt.World) {
				w.Addressed()
				w.Connected()
				w.Hold(tt.Steps...)
				w.Set(v1alpha1.ConditionAddonsReady, "False", v1alpha1.ReasonManifestFailed)
				reports(w, chain.Invalid(v1alpha1.ReasonManifestFailed, "document 2 is not valid YAML"))
			},
			Want: tt.Result{
				Conditions:   nodeless(top("True Provisioned", "False ManifestFailed", "True ManifestFailed")),
				Errors:       []string{"invalid ManifestFailed"},
				RequeueAfter: time.Nanosecond,
			},
			State: state{"Degraded", "Warning ManifestFailed", "Created Creating"},
			Says:  []string{"Document 2 is not valid YAML."},
		},
		"Ready": {
			Reason: "Every step holds.",
			Given:  func(w *tt.World) { w.Addressed(); w.Connected(); w.Hold(tt.Steps...); rolledOut(w) },
			Want:   tt.Result{Conditions: nodeless(top("True Provisioned", "False Reconciled", "False NotStalled")), RequeueAfter: time.Nanosecond},
			State:  state{"Ready", "Normal Provisioned", "Created Creating"},
			Says:   []string{"https://api.example.com:30443"},
		},
	})
}

func TestTerminating(t *testing.T) {
	run(t, tt.Cases[state]{
		"Terminating": {
			Reason: "The message says what is waited for, and no step's old word stands.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Hold(v1alpha1.ConditionDataStoreReady)
				w.Deleted()
				reports(w, chain.Waiting(v1alpha1.ReasonTerminating, "waiting for the pods"))
			},
			Want: tt.Result{
				Conditions: tt.Conditions{
					"Ready": "False Terminating", "Reconciling": "True Terminating", "Stalled": "False NotStalled", "DataStoreReady": "Unknown Terminating",
				},
				Errors: []string{"waiting Terminating"},
			},
			State: state{"Terminating", "Normal Terminating", "Deleting Creating"},
			Says:  []string{"Waiting for the pods."},
		},
		"Terminating but protected": {
			Reason: "The user must act.",
			Given: func(w *tt.World) {
				w.Terminating()
				reports(w, chain.Invalid(v1alpha1.ReasonDeletionProtected, "lift it"))
			},
			Want:  tt.Result{Conditions: top("False Terminating", "False DeletionProtected", "True DeletionProtected"), Errors: []string{"invalid DeletionProtected"}},
			State: state{"Terminating", "", "Deleting"},
		},
	})
}
