package plan

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/restore/controllercontext"
	"berth.dev/berth/service/internal/restore/key"
	"berth.dev/berth/service/internal/restore/template"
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

	present, err := r.identify(ctx, cc)
	if err != nil {
		return err
	}
	status := &cc.Object.Status
	if id, _ := key.Split(status.PreviousDataStore.Prefix); id != "" && id != present.ID {
		return chain.Invalid(v1alpha1.ReasonTenantNotFound,
			"TenantCluster %s was deleted during the restore; create another TenantRestore to bring it back", cc.TenantName().Name)
	}
	if err := check(cc, present); err != nil {
		return err
	}
	if err := r.tryCreate(ctx, cc); err != nil {
		return err
	}
	ring := desiredKeyring(cc, present)
	store, err := r.place(ctx, cc, ring.ID, present.DataStore)
	if err != nil {
		return err
	}
	aim(ring, store)

	cc.Planned = ring
	status.DataStore, status.PreviousDataStore = ring.Hold.Target, ring.Hold.Previous
	return cc.Enter(ctx, v1alpha1.RestoreStopping)
}

// identify returns what is known of the data that this name has now. Without a keyring, that is
// a store's record: the store may have outlived the management cluster. It is empty for a new tenant.
func (r *Resource) identify(ctx context.Context, cc *controllercontext.Context) (keyring.Record, error) {
	if cc.Keyring != nil {
		return cc.Keyring.Record, nil
	}
	var list v1alpha1.DataStoreList
	if err := r.config.Objects.Client.List(ctx, &list); err != nil {
		return keyring.Record{}, microerror.Mask(err)
	}
	for i := range list.Items {
		if !readable(&list.Items[i]) {
			continue
		}
		store, err := r.config.Stores.Open(ctx, list.Items[i].Name)
		if err != nil {
			return keyring.Record{}, err
		}
		if id, err := store.Find(ctx, cc.TenantName()); err != nil || id != "" {
			return keyring.Record{ID: id, DataStore: list.Items[i].Name}, err
		}
	}
	return keyring.Record{}, nil
}

// tryCreate asks the API server whether it would take the TenantCluster that the restore has to make.
func (r *Resource) tryCreate(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Tenant != nil {
		return nil
	}
	name := cc.TenantName()
	err := r.config.Objects.Client.Create(ctx, template.Tenant(name, template.Spec(cc.Backup.Header, name)), client.DryRunAll)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "the backup's spec cannot be created here (%w); lift that limit, or restore elsewhere", err)
	}
	return microerror.Mask(err)
}
