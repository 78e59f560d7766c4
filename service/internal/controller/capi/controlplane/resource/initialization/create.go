package initialization

import (
	"cmp"
	"context"

	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
)

// EnsureCreated waits for a tenant that serves, since only then is its address final. Cluster API copies it just once.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Serves() {
		return nil
	}
	if address := cc.Tenant.Status.Endpoint; !cc.Object.Spec.ControlPlaneEndpoint.IsValid() {
		return provider.PatchSpec(ctx, r.config.Client, cc.Pass, func(plane *controlplanev1.BerthControlPlane) {
			endpoint := &plane.Spec.ControlPlaneEndpoint
			endpoint.Host, endpoint.Port = cmp.Or(endpoint.Host, address.Host), cmp.Or(endpoint.Port, address.Port)
		})
	}
	cc.Object.Status.Initialization.ControlPlaneInitialized = true
	return nil
}

// EnsureDeleted has nothing to undo.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
