package uptime

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureCreated changes the status only when the first pod appears or the last has gone.
func (*Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	switch uptime, runs := &cc.Object.Status.Uptime, len(cc.Workload.Pods) > 0; {
	case runs && uptime.Since == nil:
		uptime.Since = new(metav1.NewTime(cc.Now))
	case !runs && uptime.Since != nil:
		*uptime = v1alpha1.Uptime{EarlierSeconds: int64(tenantstate.Uptime(cc.Object, cc.Now).Seconds())}
	}
	return nil
}

// EnsureDeleted does nothing: the count ends with the tenant.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
