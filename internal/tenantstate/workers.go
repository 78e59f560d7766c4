package tenantstate

import "berth.dev/berth/pkg/apis/berth/v1alpha1"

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
