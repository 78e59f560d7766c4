package plan

import (
	"context"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/controller/restore/template"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// recheckHold stands in for a watch on the keyring.
const recheckHold = 2 * time.Second

// EnsureCreated checks again in each pass until the hold is taken, so the keyring that is held is the one that was checked.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Backup == nil || cc.Held() {
		return nil
	}
	if hold := cc.Hold(); hold != nil && !cc.Orphaned {
		cc.RequeueAfter(recheckHold)
		return chain.Waiting(v1alpha1.ReasonPending, "waiting for TenantRestore %s, which holds the tenant, to end or be deleted", hold.Name)
	}
	if cc.TenantLeaving() {
		return chain.Waiting(v1alpha1.ReasonPending, "waiting for TenantCluster %s, which is being deleted, to go", cc.Tenant.Name)
	}

	// A move whose old store is down may never end, and a restore is the way out of that store.
	if cc.Record != nil && cc.Record.MovingTo != "" {
		if _, err := r.config.Stores.Open(ctx, cc.Record.DataStore); err == nil {
			cc.RequeueAfter(recheckHold)
			return chain.Waiting(v1alpha1.ReasonPending, "waiting for the move to DataStore %s to end", cc.Record.MovingTo)
		}
	}
	if changing(cc) {
		cc.RequeueAfter(recheckHold)
		return chain.Waiting(v1alpha1.ReasonPending, "waiting for the undeletion or erasure of an earlier tenant %s to end", cc.TenantName().Name)
	}

	present, err := r.identify(ctx, cc)
	if err != nil {
		return err
	}
	status := &cc.Object.Status
	if id, _ := key.Split(status.PreviousDataStore.Prefix); id != "" && id != present.ID {
		return chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"TenantCluster %s was deleted during the restore; bring it back with berth undelete, or create another TenantRestore", cc.TenantName().Name)
	}
	if err := check(cc, present); err != nil {
		return err
	}
	if err := r.tryCreate(ctx, cc); err != nil {
		return err
	}
	if present.Prefix, err = r.inUse(ctx, cc, present); err != nil {
		return err
	}
	record, err := desiredKeyring(cc, present)
	if err != nil {
		return err
	}
	store, err := r.place(ctx, cc, record.ID, present.DataStore)
	if err != nil {
		return err
	}
	taken, err := r.generations(ctx, store, record.ID)
	if err != nil {
		return err
	}
	aim(record, store, taken, cc.Aside)

	cc.Planned = record
	status.DataStore, status.PreviousDataStore = record.Hold.Target, record.Hold.Previous
	return cc.Enter(ctx, v1alpha1.RestoreStopping)
}

// changing reports whether a keyring of the name is about to come or go.
func changing(cc *controllercontext.Context) bool {
	return cc.Record != nil && cc.Record.Kept != nil && cc.Record.Kept.Action != "" ||
		slices.ContainsFunc(cc.Aside, func(record *tenantrecord.Record) bool { return record.Kept.Undeleting() })
}

// tryCreate asks the API server whether it would take the TenantCluster that the restore has to make.
func (r *Resource) tryCreate(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Tenant != nil {
		return nil
	}
	name := cc.TenantName()
	err := r.config.Objects.Client.Create(ctx, template.Tenant(name, template.Spec(cc.Backup.Header, name, cc.Object.Spec.Quota)), client.DryRunAll)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "the backup's spec cannot be created here (%w); lift that limit, or restore elsewhere", err)
	}
	return microerror.Mask(err)
}

// EnsureDeleted does nothing: a plan changes nothing.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
