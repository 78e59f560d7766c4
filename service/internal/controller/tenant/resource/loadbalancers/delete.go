package loadbalancers

import (
	"context"
	"errors"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/workers/balancer"
)

// EnsureDeleted gives the load balancers back.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	r.config.Answers.Stop(cc.Name())
	existing, err := balancer.Of(ctx, r.config.Objects.Client, cc.Object)
	for i := range existing {
		err = errors.Join(err, r.config.Objects.Delete(ctx, owner(cc.Object), &existing[i]))
	}
	return err
}
