package tenantstate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// NodesUnready reports whether a tenant has a Node that is not Ready.
func NodesUnready(t *v1alpha1.TenantCluster) bool {
	return Condition(t, v1alpha1.ConditionNodesReady).Reason == v1alpha1.ReasonNodesNotReady
}

// WaitsForPools reports whether the control plane is done, and a NodePool or a MachineDeployment still lacks ready or upgraded workers.
func WaitsForPools(t *v1alpha1.TenantCluster) bool {
	return Condition(t, v1alpha1.ConditionReconciling).Reason == v1alpha1.ReasonWaitingForPools
}

// WaitsForNodes reports whether all that is left of an upgrade is workers that Berth does not upgrade.
func WaitsForNodes(t *v1alpha1.TenantCluster) bool {
	return Condition(t, v1alpha1.ConditionReconciling).Reason == v1alpha1.ReasonWaitingForNodes
}

// LackForPods returns the first condition that keeps a tenant from running a pod, looking up names and showing its log, if there is one.
func LackForPods(t *v1alpha1.TenantCluster) (metav1.Condition, bool) {
	for _, needed := range []string{v1alpha1.ConditionNodesReady, v1alpha1.ConditionAddonsRunning, v1alpha1.ConditionTunnelReady} {
		condition := Condition(t, needed)
		// A tenant may have turned the tunnel off, or all addons.
		if needless := condition.Reason == v1alpha1.ReasonDisabled && needed == v1alpha1.ConditionTunnelReady ||
			condition.Reason == "" && needed == v1alpha1.ConditionAddonsRunning; !needless && condition.Status != metav1.ConditionTrue {
			return condition, true
		}
	}
	return metav1.Condition{}, false
}
