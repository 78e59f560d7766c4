package identity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/locator"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// recheckClaim stands in for a watch on a store's records.
const recheckClaim = time.Second

// EnsureCreated ends the pass if it cannot tell which data is the tenant's.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.identify(ctx, cc); err != nil {
		cc.Halt(v1alpha1.ConditionDataStoreReady, err)
	}
	return nil
}

// identify settles the tenant's ID and store. It takes them from the keyring,
// or else from a store's record of this name, and never on the status's word:
// whoever can write a status must not be able to name another tenant's data.
func (r *Resource) identify(ctx context.Context, cc *controllercontext.Context) error {
	status, record := &cc.Object.Status, cc.Record
	if record != nil && record.Kept == nil && status.ID == record.ID && status.DataStore == record.Placement() {
		return nil
	}
	aside, err := r.config.Records.Live().Aside(ctx, cc.Name())
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(aside, func(old *tenantrecord.Record) bool { return old.Kept.Undeleting() }), record != nil && record.Kept.Undeleting():
		return chain.Waiting(v1alpha1.ReasonProvisioning, "waiting for the deleted tenant of this name to be brought back")
	case record == nil:
		return r.identifyNew(ctx, cc, aside)
	case record.Kept != nil && record.Kept.Action != "":
		return chain.Waiting(v1alpha1.ReasonProvisioning, "waiting for the retained data of this name to be erased")
	default:
		return r.adopt(ctx, cc)
	}
}

// adopt takes the keyring's ID and place, once the data has been seen there, and the address of a tenant that comes back.
func (r *Resource) adopt(ctx context.Context, cc *controllercontext.Context) error {
	status, record := &cc.Object.Status, cc.Record
	// A restore answers for the place that it fills.
	if cc.Hold == nil {
		if err := r.locator().Verify(ctx, record); err != nil {
			return err
		}
	}
	if kept := record.Kept; kept != nil && status.ID != record.ID && kept.Endpoint.Type == cc.Spec.Endpoint.Type {
		status.Endpoint, status.Tunnel = kept.Endpoint, kept.Tunnel
	}
	status.ID, status.DataStore = record.ID, record.Placement()
	return nil
}

// identifyNew is for a tenant without keys. Its name may still have data, which it left when the management objects were lost.
func (r *Resource) identifyNew(ctx context.Context, cc *controllercontext.Context, aside []*tenantrecord.Record) error {
	status := &cc.Object.Status
	id, store := key.NewID(cc.Object), status.DataStore.Name
	if status.ID != id || store == "" {
		var list v1alpha1.DataStoreList
		if err := r.config.Objects.Client.List(ctx, &list); err != nil {
			return microerror.Mask(err)
		}
		named := cmp.Or(store, cc.Spec.DataStore.Name)
		claim, err := r.findClaim(ctx, cc, list.Items, named, aside)
		if err != nil {
			return err
		}
		if id, store = cmp.Or(claim.ID, id), claim.Store; store == "" {
			if store, err = r.config.Chooser.Choose(ctx, cc, named, list.Items); err != nil {
				return err
			}
		}
	}
	status.ID, status.DataStore = id, v1alpha1.Placement{Name: store, Prefix: key.FirstPrefix(id)}
	return nil
}

// findClaim asks every store. Only a tenant that names its store goes on while another does not answer.
func (r *Resource) findClaim(
	ctx context.Context, cc *controllercontext.Context, stores []v1alpha1.DataStore, named string, aside []*tenantrecord.Record,
) (locator.Claim, error) {
	claims, unasked := r.locator().Claims(ctx, cc.Name(), stores)
	for _, claim := range claims {
		if slices.ContainsFunc(aside, func(old *tenantrecord.Record) bool { return old.ID == claim.ID && old.GivesUpName() }) {
			cc.RequeueAfter(recheckClaim)
			return locator.Claim{}, chain.Waiting(v1alpha1.ReasonProvisioning,
				"waiting for DataStore %s to set aside the data of the deleted tenant of this name", claim.Store)
		}
	}
	switch {
	case len(claims) > 0:
		return claims[max(0, slices.IndexFunc(claims, func(r locator.Claim) bool { return r.Store == named }))], nil
	case unasked == nil || len(stores) == 1:
		return locator.Claim{}, unasked
	case named == "":
		return locator.Claim{}, fmt.Errorf("%w. It may hold data of this name, so the tenant waits; "+
			"to start empty all the same, name another store in spec.dataStore.name", unasked)
	}
	// What keeps the named store itself from answering is not to be passed over.
	own := slices.DeleteFunc(slices.Clone(stores), func(s v1alpha1.DataStore) bool { return s.Name != named })
	_, err := r.locator().Claims(ctx, cc.Name(), own)
	return locator.Claim{}, err
}

func (r *Resource) locator() locator.Locator {
	return locator.Locator{Records: r.config.Records, Stores: r.config.Stores}
}

// EnsureDeleted does nothing: cleanup decides what becomes of the data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
