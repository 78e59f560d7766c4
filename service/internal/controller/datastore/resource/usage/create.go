package usage

import (
	"context"

	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// EnsureCreated puts the counts in the status, where the admission policy reads them.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	_, err := count(ctx, cc, r.config.Records)
	return err
}

func count(ctx context.Context, cc *controllercontext.Context, records tenantrecord.Records) (tenantrecord.Usage, error) {
	usage, err := records.Usage(ctx, cc.Object.Name)
	if err == nil {
		status := &cc.Object.Status
		status.ID, status.Tenants, status.RetainedTenants = storekey.ID(cc.Object.Name), int32(usage.Live.Len()), int32(usage.Retained.Len())
		if status.DirectTenants, status.RetainedSize = usage.Direct, nil; usage.KeptBytes > 0 {
			status.RetainedSize = resource.NewQuantity(usage.KeptBytes, resource.BinarySI)
		}
	}
	return usage, err
}
