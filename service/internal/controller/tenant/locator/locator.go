// Package locator finds out where a tenant's data is. A control plane that
// started on an empty prefix would have every node stop its pods, so
// nothing starts until the data has been seen, or is known not to exist.
package locator

import (
	"context"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// Locator searches the stores.
type Locator struct {
	Records tenantrecord.Records
	Stores  etcd.Stores
}

// Claim is a store's word that it holds the data of a name.
type Claim struct{ ID, Store string }

// Claims returns what the stores record for a name, and an error if one of them cannot be asked.
func (l Locator) Claims(ctx context.Context, tenant types.NamespacedName, stores []v1alpha1.DataStore) (claims []Claim, unasked error) {
	for i := range stores {
		if neverRan(&stores[i]) {
			continue
		}
		var id string
		store, err := l.open(ctx, &stores[i])
		if err == nil {
			id, err = store.Find(ctx, tenant)
		}
		if err != nil && unasked == nil {
			unasked = err
		} else if id != "" {
			claims = append(claims, Claim{ID: id, Store: stores[i].Name})
		}
	}
	return claims, unasked
}

// neverRan reports whether a store is a managed one that still waits for its first volume.
func neverRan(store *v1alpha1.DataStore) bool {
	ready := tenantstate.Condition(store, v1alpha1.ConditionReady)
	return store.Status.InitialRevision == 0 && ready.Reason == v1alpha1.ReasonVolumePending
}

func (l Locator) open(ctx context.Context, store *v1alpha1.DataStore) (etcd.Store, error) {
	if err := etcd.Unreadable(store); err != nil {
		return nil, err
	}
	return l.Stores.Open(ctx, store)
}

// Verify returns nil if a control plane may start on the place that a keyring names.
func (l Locator) Verify(ctx context.Context, record *tenantrecord.Record) error {
	var stores v1alpha1.DataStoreList
	if err := l.Records.Objects.Client.List(ctx, &stores); err != nil {
		return microerror.Mask(err)
	}
	own := slices.IndexFunc(stores.Items, func(s v1alpha1.DataStore) bool { return s.Name == record.DataStore })
	if own < 0 {
		return etcd.Missing(record.DataStore)
	}
	store, err := l.open(ctx, &stores.Items[own])
	if err != nil {
		return err
	}
	generations, err := store.Generations(ctx, record.ID)
	switch {
	case err != nil:
		return err
	case slices.Contains(generations, record.Prefix):
		return l.notReplaced(ctx, record)
	case len(generations) > 0:
		return l.outdated(record, fmt.Sprintf("is under %s in DataStore %s", generations[len(generations)-1], record.DataStore))
	}
	claims, unasked := l.Claims(ctx, record.Tenant(), slices.Delete(stores.Items, own, own+1))
	for _, claim := range claims {
		if claim.ID == record.ID {
			return l.outdated(record, "is in DataStore "+claim.Store)
		}
	}
	if record.Version != "" {
		return Lost(record.DataStore)
	}
	return unasked
}

// notReplaced refuses the data from before a restore, which is still there while the restore can be undone.
func (l Locator) notReplaced(ctx context.Context, record *tenantrecord.Record) error {
	aside, err := l.Records.Aside(ctx, record.Tenant())
	for _, old := range aside {
		// Only data whose successor has served has an end.
		if old.Kept.Cause == v1alpha1.KeptReplaced && old.Kept.Until != nil && old.Placement() == record.Placement() {
			return l.outdated(record, "was since replaced by a restore")
		}
	}
	return err
}

func (l Locator) outdated(record *tenantrecord.Record, truth string) error {
	secret := l.Records.Secret(record.Tenant())
	return chain.Invalid(v1alpha1.ReasonKeysOutdated,
		"Secret %s is an outdated copy of the keys: it names %s in DataStore %s, and the data %s; put back a newer copy, or restore a backup with berth restore",
		client.ObjectKeyFromObject(secret), record.Prefix, record.DataStore, truth)
}

// Lost is the error for a tenant that has run, and whose store has nothing of it.
func Lost(store string) error {
	return chain.Invalid(v1alpha1.ReasonDataLost,
		"DataStore %s no longer holds this tenant's data; restore a backup with berth restore, or give the tenant up with berth delete --purge", store)
}
