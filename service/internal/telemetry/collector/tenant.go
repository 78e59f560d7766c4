package collector

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/credentials/pki"
)

var (
	tenantInfo       = ofTenant("info", "A tenant, with the version that it runs and the one asked for. Always 1.", "version", "target_version", "datastore")
	tenantPhase      = ofTenant("phase", "The tenant's present phase. Always 1.", "phase")
	tenantCondition  = ofTenant("condition", "The present state of one of the tenant's conditions. Always 1.", "condition", "status", "reason")
	tenantNodes      = ofTenant("nodes", "The tenant's Nodes.")
	tenantNodesReady = ofTenant("nodes_ready", "The tenant's Nodes that are Ready.")
	tenantUsed       = ofTenant("store_used_bytes", "The size of the tenant's keys and values in its store.")
	tenantQuota      = ofTenant("store_quota_bytes", "The tenant's quota in its store.")
	tenantExpiry     = ofTenant("certificate_expiry_timestamp_seconds", "When the first leaf, or the CA, ends.", "certificate")
	tenantLifetime   = ofTenant("certificate_lifetime_seconds", "How long the spec asks a leaf to last.")
	tenantEnd        = ofTenant("expiry_timestamp_seconds", "When the tenant's ttl ends.")
	tenantBackup     = ofTenant("last_backup_timestamp_seconds", "When the newest complete backup was taken.")
)

func ofTenant(name, help string, labels ...string) *family {
	return describe("berth_tenant_"+name, help, append([]string{"namespace", "tenant"}, labels...)...)
}

func collectTenant(metrics *collection, tenant *v1alpha1.TenantCluster) {
	out, status := series{metrics, []string{tenant.Namespace, tenant.Name}}, &tenant.Status
	target, valid := kubeversion.Whole(tenantstate.AskedVersion(tenant))
	if !valid {
		target = ""
	}
	out.gauge(tenantInfo, 1, status.Version, target, status.DataStore.Name)
	out.phase(tenantPhase, string(status.Phase))
	out.conditions(tenantCondition, telling(status))
	collectHistory(out, status.History)

	out.timestamp(tenantEnd, status.ExpiresAt)
	out.timestamp(tenantBackup, status.Backup.LastComplete)
	out.timestamp(tenantExpiry, status.Certificates.CAExpiresAt, "ca")
	out.timestamp(tenantExpiry, status.Certificates.ExpiresAt, "leaf")
	if status.Certificates.ExpiresAt != nil {
		lifetime := pki.LeafLifetime
		if asked := tenantstate.Asked(tenant).Certificates.LeafLifetime; asked != nil {
			lifetime = asked.Duration
		}
		out.gauge(tenantLifetime, lifetime.Seconds())
	}

	// The status keeps the last measurements while none is taken.
	if paused(status.Conditions) {
		return
	}
	if nodes := status.Nodes; nodes != nil {
		out.gauge(tenantNodes, float64(nodes.Total))
		out.gauge(tenantNodesReady, float64(nodes.Ready))
	}
	if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionDataStoreReady) {
		out.bytes(tenantUsed, status.Usage.Used)
		out.bytes(tenantQuota, status.Usage.Quota)
	}
}

// telling leaves out the conditions of a sleeping tenant that say only that it does not run.
func telling(status *v1alpha1.TenantClusterStatus) []metav1.Condition {
	if status.Phase != v1alpha1.TenantSleeping {
		return status.Conditions
	}
	return slices.DeleteFunc(slices.Clone(status.Conditions), func(c metav1.Condition) bool {
		return c.Type != v1alpha1.ConditionReady && (c.Status == metav1.ConditionUnknown || c.Reason == v1alpha1.ReasonSleeping)
	})
}
