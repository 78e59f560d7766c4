package summary

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// outages are the conditions that keep a tenant from serving, or from being known to serve.
func outages(cc *controllercontext.Context) []metav1.Condition {
	down := unmet(cc, v1alpha1.ConditionControlPlaneAvailable, v1alpha1.ConditionEndpointAvailable, v1alpha1.ConditionKubeconfigReady)
	if c := cc.Condition(v1alpha1.ConditionControllersActive); c.Status != metav1.ConditionTrue && c.Reason != "" && !handingOver(cc.Object) {
		down = append(down, c)
	}
	// An API server passes its own checks on a store that takes no write.
	if c := cc.Condition(v1alpha1.ConditionDataStoreReady); c.Status == metav1.ConditionFalse {
		down = append(down, c)
	}
	return down
}

func electing(tenant *v1alpha1.TenantCluster) bool {
	return tenantstate.Condition(tenant, v1alpha1.ConditionControllersActive).Reason == v1alpha1.ReasonElectingLeader
}

// handingOver is true while the lead passes from one pod to another under an API that serves on. Ready stays True
// for those seconds, as every rolling change has them. It never turns True in them.
func handingOver(tenant *v1alpha1.TenantCluster) bool {
	return electing(tenant) && tenantstate.Ready(tenant)
}
