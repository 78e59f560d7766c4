package drain

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureDeleted holds any tenant while its Machines remain, and one that is purged while its pools do.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.releasePools(ctx, cc); err != nil {
		return err
	}
	if err := r.awaitMachines(ctx, cc); err != nil {
		return err
	}
	r.config.Tenants.Disconnect(cc.Name())
	return nil
}

// releasePools has the pools of a tenant that is purged drained while its API still serves. It waits no longer than
// they themselves would, since one may be paused. A tenant that can come back leaves its pools and their machines as they are.
func (r *Resource) releasePools(ctx context.Context, cc *controllercontext.Context) error {
	if tenantstate.Asked(cc.Object).DeletionPolicy != v1alpha1.DeletionPolicyPurge {
		return nil
	}
	pools, err := poolkey.Serving(ctx, r.config.Objects.Client, cc.Object)
	if err != nil {
		return err
	}
	var wait error
	for i := range pools {
		pool, since := &pools[i], cc.Now
		if pool.DeletionTimestamp != nil {
			since = pool.DeletionTimestamp.Time
		} else if err := r.config.Objects.Client.Delete(ctx, pool, client.Preconditions{UID: &pool.UID}); client.IgnoreNotFound(err) != nil {
			return microerror.Mask(fmt.Errorf("cannot delete NodePool %s: %w", pool.Name, err))
		}
		if left := since.Add(poolkey.DeletionLimit(pool)).Sub(cc.Now); left > 0 {
			cc.RequeueAfter(left)
			wait = cmp.Or(wait, chain.Waiting(v1alpha1.ReasonTerminating, "waiting for NodePool %s to release its workers", pool.Name))
		}
	}
	return wait
}

// machineTimeout is how long a Machine that is being deleted keeps its control plane.
const machineTimeout = 30 * time.Minute

// awaitMachines keeps the API that Cluster API needs for its drains. The Machines are not Berth's to delete.
func (r *Resource) awaitMachines(ctx context.Context, cc *controllercontext.Context) error {
	if tenantstate.ControlPlane(cc.Object) == "" {
		return nil
	}
	machines, err := clusterapi.Machines(ctx, r.config.Objects.Client, cc.Name())
	for i := range machines {
		machine := &machines[i]
		if machine.DeletionTimestamp == nil {
			return chain.Waiting(v1alpha1.ReasonTerminating, "Machine %s still uses the tenant; delete Cluster %s", machine.Name, cc.Object.Name)
		} else if left := machine.DeletionTimestamp.Add(machineTimeout).Sub(cc.Now); left > 0 {
			cc.RequeueAfter(left)
			return chain.Waiting(v1alpha1.ReasonTerminating, "waiting for Machine %s to go", machine.Name)
		}
	}
	return err
}

// EnsureCreated does nothing: pools and Cluster API look after the workers of a tenant that lives.
func (*Resource) EnsureCreated(context.Context, *controllercontext.Context) error { return nil }
