package readiness

import (
	"cmp"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/bucket/address"
	"berth.dev/berth/service/internal/controller/backup/source"
)

// desired returns the backup's destination, or nil. The tenant's newest counts at once,
// but while that one is faulty, backups go on to the one that it had accepted.
func desired(backup *v1alpha1.TenantBackup, tenant source.Tenant) *v1alpha1.Destination {
	tenants := tenantstate.Asked(tenant.TenantCluster).Backup.Destination
	if tenants != nil && tenant.Accepted != nil {
		if _, err := address.Parse(tenants.S3); err != nil {
			tenants = cmp.Or(tenant.Accepted.Backup.Destination, tenants)
		}
	}
	return cmp.Or(backup.Spec.Destination, tenants).DeepCopy()
}
