package plan

import (
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/keyutil"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/controller/restore/template"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/credentials/secretbox"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// check refuses a backup that does not fit the tenant, whichever store it goes to.
func check(cc *controllercontext.Context, present tenantrecord.Description) error {
	backup, name := cc.Backup, cc.TenantName().Name
	if cc.Object.Spec.CreateOnly && (present.ID != "" || cc.Tenant != nil) {
		return chain.Invalid(v1alpha1.ReasonNameTaken,
			"the name %s has a tenant or its data, and spec.createOnly forbids replacing that; choose another name, or agree with berth restore --yes", name)
	}
	if err := checkLineage(cc, present); err != nil {
		return err
	}
	_, err := secretbox.Of(backup.Keys, backup.Record.Rotation.Encryption)
	if err == nil && cc.Record == nil {
		err = usable(backup.Keys, cc.Now)
	}
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonBackupDamaged, "the keys in the backup cannot be used (%w); restore another backup", err)
	}

	spec := template.Spec(backup.Header, cc.TenantName(), cc.Object.Spec.Quota)
	advice := "set spec.quota of another TenantRestore (--quota); above 512Mi that takes the platform admin's right"
	if cc.Tenant != nil {
		spec, advice = tenantstate.Asked(cc.Tenant), "raise spec.dataStore.quota of TenantCluster "+name+", and restore again"
		spec.Version = tenantstate.Target(cc.Tenant)
	}
	if minor := kubeversion.Minor(backup.Record.Version); minor > kubeversion.Minor(key.Name(spec.Version)) {
		return chain.Invalid(v1alpha1.ReasonBackupTooNew,
			"%s has run on the backup's data, and TenantCluster %s asks for %s; upgrade it to v1.%d, or restore an earlier backup",
			backup.Record.Version, name, spec.Version, minor)
	}
	if quota := spec.DataStore.QuotaBytes(); backup.Bytes > quota+quota/2 {
		return chain.Invalid(v1alpha1.ReasonNoRoom, "the backup holds %s, more than one and a half times the quota of %s; %s", mebibytes(backup.Bytes),
			mebibytes(quota), advice)
	}
	return nil
}

// checkLineage keeps tenants apart, also two that had one name, unless the restore gives the backup's tenant by its ID.
func checkLineage(cc *controllercontext.Context, present tenantrecord.Description) error {
	of, name, named := cc.Backup.Record, cc.TenantName().Name, key.Name(cc.Object.Spec.BackupTenantID)
	remedy := fmt.Sprintf("restore it under a new name, or into this one knowingly with --from-id %s (spec.backupTenantID)", of.ID)
	switch {
	case named != "" && named != of.ID:
		return chain.Invalid(v1alpha1.ReasonForeignBackup,
			"the backup is of %s (ID %s), and spec.backupTenantID asks for %s; name a backup of that tenant", of.Tenant(), of.ID, named)
	case present.ID == "" && cc.Tenant == nil:
		return nil
	case present.ID != "" && (present.Lineage() == of.Lineage() || present.ID == of.ID):
		return nil
	case cc.Record == nil:
		remedy = "restore it under a new name, or first erase this one with berth delete " + name + " --purge"
	case !equality.Semantic.DeepEqual(of.Network, present.Network):
		remedy = "its spec.network differs too, so restore it under a new name, or first delete this one"
	case named != "":
		return nil
	}
	if deleted(cc, of.ID) && of.Name == name {
		remedy = "bring the deleted one back with berth undelete " + name + ", or " + remedy
	}
	return chain.Invalid(v1alpha1.ReasonForeignBackup, "the backup is of %s (ID %s), and %s is another cluster; %s", of.Tenant(), of.ID, name, remedy)
}

// usable checks the keys that last as long as a tenant. Leaves are issued again.
func usable(keys pki.Bundle, now time.Time) error {
	for entry := range keys {
		if len(validation.IsConfigMapKey(entry)) > 0 {
			return errors.New("one has a name that a Secret cannot hold")
		}
	}
	for _, name := range []string{keyring.CA, keyring.FrontProxyCA, keyring.TunnelCA} {
		if _, err := keys.CA(name, now); err != nil {
			return err
		}
	}
	if _, err := keyutil.ParsePrivateKeyPEM(keys["sa.key"]); err != nil {
		return fmt.Errorf("sa.key: %w", err)
	}
	if _, err := keyutil.ParsePublicKeysPEM(keys["sa.pub"]); err != nil {
		return fmt.Errorf("sa.pub: %w", err)
	}
	return nil
}

func mebibytes(bytes int64) string { return fmt.Sprintf("%.1fMi", float64(bytes)/(1<<20)) }
