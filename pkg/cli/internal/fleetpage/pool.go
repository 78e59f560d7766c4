package fleetpage

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

type poolView struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Template  string `json:"template"`
	Size      int32  `json:"size"`
	Ready     int32  `json:"ready"`
	Claimed   int32  `json:"claimed"`
	Waiting   int32  `json:"waiting"`
	// Short says why fewer tenants are ready than are asked for, or why claims wait.
	Short    string    `json:"short,omitempty"`
	Concerns []concern `json:"concerns,omitempty"`
}

// viewPool takes a pool that is only filling up as no concern, since every claim causes that.
func viewPool(pool *v1alpha1.TenantPool, now time.Time) poolView {
	status := &pool.Status
	view := poolView{
		Namespace: pool.Namespace, Name: pool.Name, Template: pool.Spec.TemplateName,
		Size: ptr.Deref(pool.Spec.Size, 0), Ready: status.Ready, Claimed: status.Claimed, Waiting: status.Waiting,
	}
	var all concerns
	all.addFaults(warning, status.Conditions, v1alpha1.ConditionStalled)
	if len(status.Conditions) == 0 {
		view.Short = "Berth's operator has not reported on it."
		all.addUnseen(pool.CreationTimestamp, now)
	} else if view.Ready < view.Size || view.Waiting > 0 {
		cause := shortage(pool)
		view.Short = cause.Message
		if view.Waiting > 0 && len(all) == 0 {
			if cause.Reason != v1alpha1.ReasonPoolFull {
				cause.Reason = v1alpha1.ReasonPoolEmpty
			}
			all.addCondition(warning, cause)
		}
	}
	target := " tenantpool " + pool.Name + " -n " + pool.Namespace
	view.Concerns = all.withSteps(map[string]step{
		v1alpha1.ReasonPoolEmpty:        {"Wait for the tenants that are starting. Raise spec.size if claims often wait.", "kubectl edit" + target},
		v1alpha1.ReasonPoolFull:         {"Release finished claims, or raise the limit that the message names.", "kubectl get tenantclaims -n " + pool.Namespace},
		v1alpha1.ReasonTemplateNotFound: {"Ask for that TenantTemplate, or name another.", "kubectl edit" + target},
	}, step{"Fix what the message names.", "kubectl describe" + target})
	return view
}

// shortage returns the condition that best says why a pool is short.
func shortage(pool *v1alpha1.TenantPool) metav1.Condition {
	if stalled := tenantstate.Condition(pool, v1alpha1.ConditionStalled); stalled.Status == metav1.ConditionTrue {
		return stalled
	}
	ready, work := tenantstate.Condition(pool, v1alpha1.ConditionReady), tenantstate.Condition(pool, v1alpha1.ConditionReconciling)
	if ready.Status != metav1.ConditionFalse && work.Status == metav1.ConditionTrue {
		return work
	}
	return ready
}
