package readiness

import (
	"cmp"
	"context"
	"time"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
)

// poll is how often a Pending backup looks again: users' Secrets are not watched.
const poll = 3 * time.Second

// EnsureCreated fills cc.Destination, or ends the pass with what the backup waits for.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	if status := cc.Object.Status; status.Finished() || status.Phase == v1alpha1.TaskRunning {
		return nil
	}
	if cc.Destination, err = r.check(ctx, cc); err != nil {
		cc.RequeueAfter(pollAfter(cc.Now.Sub(cc.Object.CreationTimestamp.Time)))
	}
	return err
}

// pollAfter slows down for a backup that nobody seems to wait for.
func pollAfter(age time.Duration) time.Duration { return min(max(age/20, poll), 10*poll) }

// check names what the user must fix before what passes by itself.
func (r *Resource) check(ctx context.Context, cc *controllercontext.Context) (*v1alpha1.Destination, error) {
	tenant, err := r.config.Sources.Tenant(ctx, cc.Tenant())
	if err != nil {
		return nil, err
	}
	// The backup is of the first tenant with data that it meets. A later one of the name is another cluster.
	status := &cc.Object.Status
	if id := cmp.Or(status.TenantID, cc.Object.Labels[v1alpha1.TenantIDLabel]); id != "" && id != tenant.Status.ID {
		return nil, chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"the tenant that this backup is for (ID %s) was deleted, and TenantCluster %s is now another; make another TenantBackup for that one", id, cc.Tenant())
	}
	if tenant.Status.Version != "" {
		status.TenantID = tenant.Status.ID
	}
	destination := desired(cc.Object, tenant)
	if destination == nil {
		return nil, chain.Invalid(v1alpha1.ReasonValidationFailed,
			"the backup has no destination; set spec.backup.destination of TenantCluster %s, or make another TenantBackup with spec.destination", cc.Tenant())
	}
	if _, err := r.config.Buckets.Open(ctx, cc.Object.Namespace, *destination); err != nil {
		return nil, err
	}
	from, err := r.config.Sources.Open(ctx, tenant)
	if err != nil {
		return nil, err
	}
	if from.Record.ID != tenant.Status.ID {
		return nil, chain.Waiting(v1alpha1.ReasonPending, "TenantCluster %s has not taken up its keys yet; the backup starts when it has", cc.Tenant())
	}
	status.TenantID = from.Record.ID
	if from.Record.KMS && tenantstate.Sleeping(tenant.TenantCluster) {
		return nil, chain.Waiting(v1alpha1.ReasonPending, "TenantCluster %s is being started, since only its API server can read Secrets through the KMS plugin",
			cc.Tenant())
	}
	return destination, nil
}

// EnsureDeleted does nothing: deletion needs no tenant.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
