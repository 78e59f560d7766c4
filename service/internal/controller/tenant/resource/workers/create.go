package workers

import (
	"context"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated fills cc.Nodes, cc.Pools and cc.Deployments.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	cc.Nodes = r.config.Tenants.Nodes(cc.Name())
	if cc.Pools, err = poolkey.Serving(ctx, r.config.Objects.Client, cc.Object); err != nil {
		return err
	}
	cc.Deployments, err = clusterapi.WorkersOf(ctx, r.config.Objects.Client, cc.Object)
	return err
}

// EnsureDeleted does nothing: drain waits for the workers.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
