package serverpods

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

const noPodFailed = "No control plane pod is failing."

// report sets Degraded and ControlPlaneAvailable.
func report(cc *controllercontext.Context) {
	status, created := &cc.Object.Status, cc.History().Started()
	wanted, ready := key.Replicas(cc.Spec), int32(len(cc.Workload.Ready()))
	status.ReachedReplicas = min(wanted, max(status.ReachedReplicas, ready))

	fault, delay := problems(cc.Workload, cc.Template)
	total := max(wanted, status.Replicas)
	unavailable := fmt.Sprintf("%s %d of %d control plane pods are unavailable.",
		controlloop.Sentence(cmp.Or(fault, delay, "a pod has yet to be created")), total-ready, total)

	switch {
	case created && !cc.Workload.Exists:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, v1alpha1.ReasonDeploymentMissing,
			fmt.Sprintf("Deployment %s does not exist. Berth makes it again.", key.Object(cc.Object).Name))
	case fault != "" && total == ready:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, v1alpha1.ReasonUnavailablePods, controlloop.Sentence(fault))
	case fault != "" || created && ready < status.ReachedReplicas:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionTrue, v1alpha1.ReasonUnavailablePods, unavailable)
	default:
		cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionFalse, v1alpha1.ReasonFunctional, noPodFailed)
	}

	// A first start is done only when every pod is, so that any of them can take the first request.
	counts := fmt.Sprintf("%d of %d control plane pods are ready", min(ready, wanted), wanted)
	switch degraded := cc.Condition(v1alpha1.ConditionDegraded); {
	case cc.RolledOut || created && ready > 0:
		cc.Done(v1alpha1.ConditionControlPlaneAvailable, counts+".")
	case degraded.Status == metav1.ConditionTrue:
		cc.SetCondition(v1alpha1.ConditionControlPlaneAvailable, metav1.ConditionFalse, degraded.Reason, degraded.Message)
	default:
		cc.Await(v1alpha1.ConditionControlPlaneAvailable, "the control plane to start ("+counts+")")
	}
}

func reportStopped(cc *controllercontext.Context) {
	reason := cc.Resting()
	if cc.Hold != nil {
		reason = v1alpha1.ReasonRestoring
	}
	reportIdle(cc, reason, "The control plane is stopped.")
}

// reportIdle forgets how many pods there were, so that their return counts as a start and not as a loss.
func reportIdle(cc *controllercontext.Context, reason, message string) {
	cc.Object.Status.ReachedReplicas = 0
	cc.SetCondition(v1alpha1.ConditionControlPlaneAvailable, metav1.ConditionFalse, reason, message)
	cc.SetCondition(v1alpha1.ConditionDegraded, metav1.ConditionFalse, v1alpha1.ReasonFunctional, noPodFailed)
}

// problems returns the first fault among the pods, and the first wait that is no fault.
// A pod of the wanted template comes first, since the cause of another's fault may be fixed already.
func problems(workload controllercontext.Workload, template string) (fault, delay string) {
	var superseded string
	for _, pod := range workload.Pods {
		switch {
		case pod.Leaving || pod.Ready:
		case pod.Faulty && pod.Template != template:
			superseded = cmp.Or(superseded, pod.Problem)
		case pod.Faulty:
			fault = cmp.Or(fault, pod.Problem)
		default:
			delay = cmp.Or(delay, pod.Problem)
		}
	}
	if fault == "" && workload.Refusal != "" {
		fault = "a pod cannot be created: " + workload.Refusal
	}
	return cmp.Or(fault, superseded), delay
}
