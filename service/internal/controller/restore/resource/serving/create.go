package serving

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
)

// EnsureCreated has no deadline: the data is in place, and the tenant's own status says what it lacks.
func (*Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	status, tenant, name := &cc.Object.Status, cc.Tenant, cc.TenantName().Name
	switch {
	case tenant == nil:
		return chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"the data is restored, but TenantCluster %s was deleted before it served; apply it again to take the data up", name)
	case cc.TenantLeaving():
		return chain.Waiting(v1alpha1.ReasonRunning, "waiting for TenantCluster %s, which is being deleted, to go", name)
	case cc.Record.Prefix != status.DataStore.Prefix:
		return chain.Invalid(v1alpha1.ReasonSuperseded,
			"another restore replaced the data before TenantCluster %s was seen to serve it; it is kept under %s", name, status.DataStore.Prefix)
	case tenant.Status.DataStore == status.DataStore && serves(tenant):
		status.Phase = v1alpha1.TaskComplete
		return nil
	}
	for _, conditionType := range []string{v1alpha1.ConditionPaused, v1alpha1.ConditionStalled} {
		if c := tenantstate.Condition(tenant, conditionType); c.Status == metav1.ConditionTrue && c.ObservedGeneration >= tenant.Generation {
			return cc.Stall(c.Reason, "the data is restored, and TenantCluster %s needs you: %s", name, c.Message)
		}
	}
	return chain.Waiting(v1alpha1.ReasonRunning, "the data is restored; waiting for TenantCluster %s to serve it", name)
}

// serves also holds for a tenant that sleeps again, which it does only after it has been Ready.
func serves(tenant *v1alpha1.TenantCluster) bool {
	return tenantstate.Ready(tenant) || tenantstate.InHibernation(tenant) || tenant.Status.Sleep.Stopped()
}

// EnsureDeleted does nothing: the tenant outlives its restore.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
