package controllercontext

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// decisions returns the part of a status that must be stored before anything acts on it.
func decisions(status *v1alpha1.TenantClusterStatus) *v1alpha1.TenantClusterStatus {
	return (&v1alpha1.TenantClusterStatus{
		ID:             status.ID,
		DataStore:      status.DataStore,
		Endpoint:       status.Endpoint,
		Tunnel:         status.Tunnel,
		Sleep:          status.Sleep,
		StepVersion:    status.StepVersion,
		Components:     status.Components,
		PolicyDefaults: status.PolicyDefaults,
		AcceptedSpec:   status.AcceptedSpec,
		Template:       status.Template,
	}).DeepCopy()
}

// Decided reports whether this pass has changed any of those, such as the accepted spec, the identity or an address.
func (c *Context) Decided() bool {
	return !equality.Semantic.DeepEqual(c.stored, decisions(&c.Object.Status))
}

// Halt ends a pass that cannot tell which data is the tenant's.
func (c *Context) Halt(conditionType string, err error) {
	c.Failed(conditionType, err)
	if c.History().Started() {
		c.Unverified(v1alpha1.ConditionKubeconfigReady, conditionType)
	}
	c.CancelReconciliation()
}
