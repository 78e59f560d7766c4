package restore

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/destination"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/usage"
)

type specFlags struct {
	from, location, dataStore string
	tenantID, kept, quota     string
	undo                      bool
	destination               *destination.Flags
}

func addSpecFlags(cmd *cobra.Command) *specFlags {
	f, flags := &specFlags{destination: destination.AddFlags(cmd)}, cmd.Flags()
	flags.StringVar(&f.from, "from", "", "The TenantBackup to restore")
	flags.StringVar(&f.location, "location", "", "Instead of --from, the backup's key in --bucket, prefix included")
	flags.StringVar(&f.dataStore, "data-store", "", "The DataStore to restore into (default: the tenant's own, or the least used)")
	flags.StringVar(&f.tenantID, "from-id", "", "The ID of the tenant that the backup is of, to restore it into another tenant")
	flags.BoolVar(&f.undo, "undo", false, "Bring back the data that the tenant's last restore replaced")
	flags.StringVar(&f.kept, "kept", "", "With --undo, the status.previousDataStore.prefix of an earlier TenantRestore, to go back further")
	flags.StringVar(&f.quota, "quota", "", "The storage quota of a tenant that the restore creates (default: the backup's, up to 512Mi)")
	// This is how the create command spells it.
	flags.StringVar(&f.dataStore, "datastore", "", "")
	flags.Lookup("datastore").Hidden = true
	return f
}

func (f *specFlags) spec(tenant string) (v1alpha1.TenantRestoreSpec, error) {
	spec := v1alpha1.TenantRestoreSpec{ClusterName: tenant, BackupTenantID: strings.TrimSpace(f.tenantID)}
	var err error
	if spec.BackupName, err = usage.ObjectName("from", f.from, kube.BackupKind.Kind); err != nil {
		return spec, err
	}
	if spec.DataStoreName, err = usage.ObjectName("data-store", f.dataStore, kube.StoreKind.Kind); err != nil {
		return spec, err
	}
	if f.quota != "" {
		quota, err := resource.ParseQuantity(strings.TrimSpace(f.quota))
		if err != nil {
			return spec, fmt.Errorf("--quota %q is not a size such as 2Gi", f.quota)
		}
		spec.Quota = &quota
	}
	location := strings.TrimSpace(f.location)
	bucket, err := f.destination.Destination()
	switch {
	case f.undo && (spec.BackupName != "" || spec.BackupTenantID != "" || location != "" || bucket != nil || err != nil):
		return spec, errors.New("--undo cannot be combined with the flags that name a backup")
	case f.undo:
		spec.Undo = &v1alpha1.Undo{Prefix: strings.TrimSpace(f.kept)}
		return spec, nil
	case f.kept != "":
		return spec, errors.New("--kept needs --undo")
	case spec.BackupName != "" && (location != "" || bucket != nil || err != nil):
		return spec, errors.New("--from cannot be combined with --location or a bucket's flags; the TenantBackup says where it is")
	case spec.BackupName != "":
		return spec, nil
	case err != nil:
		return spec, err
	case location == "" || bucket == nil:
		return spec, fmt.Errorf("restore needs --from, the name of a TenantBackup, or else --undo, or --location with %s", destination.Required)
	}
	spec.Source = &v1alpha1.BackupSource{Destination: *bucket, Location: location}
	return spec, nil
}
