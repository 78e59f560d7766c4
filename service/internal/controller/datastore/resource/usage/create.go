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
	_, err := r.count(ctx, cc)
	return err
}

func (r *Resource) count(ctx context.Context, cc *controllercontext.Context) (tenantrecord.Usage, error) {
	usage, err := r.config.Records.Usage(ctx, cc.Object.Name)
	if err == nil {
		status := &cc.Object.Status
		status.ID, status.Tenants, status.RetainedTenants = storekey.ID(cc.Object.Name), int32(usage.Live.Len()), int32(usage.Retained.Len())
		if status.RetainedSize = nil; usage.KeptBytes > 0 {
			status.RetainedSize = resource.NewQuantity(usage.KeptBytes, resource.BinarySI)
		}
	}
	return usage, err
}
