package collector

import (
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

var (
	poolTenants = describe("berth_pool_tenants", "A TenantPool's tenants: ready, unready or claimed.", "namespace", "pool", "state")
	poolWaiting = describe("berth_pool_waiting_claims", "The claims that wait for a tenant of a TenantPool.", "namespace", "pool")
)

func collectPool(metrics *collection, pool *v1alpha1.TenantPool) {
	out, status := series{metrics, []string{pool.Namespace, pool.Name}}, &pool.Status
	if paused(status.Conditions) {
		return
	}
	out.gauge(poolTenants, float64(status.Ready), "ready")
	out.gauge(poolTenants, float64(status.Unclaimed-status.Ready), "unready")
	out.gauge(poolTenants, float64(status.Claimed), "claimed")
	out.gauge(poolWaiting, float64(status.Waiting))
}
