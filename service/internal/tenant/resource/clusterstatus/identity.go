package clusterstatus

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

// identify settles the tenant's ID and store. It takes them from the keyring,
// or else from a store's record of this name, and never on the status's word:
// whoever can write a status must not be able to name another tenant's data.
func (r *Resource) identify(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	if ring := cc.Keyring; ring != nil {
		status.ID, status.DataStore = ring.ID, v1alpha1.Placement{Name: ring.DataStore, Prefix: ring.Prefix}
		return nil
	}

	id, store := key.NewID(cc.Object), status.DataStore.Name
	if status.ID != id || store == "" {
		var list v1alpha1.DataStoreList
		if err := r.config.Objects.Client.List(ctx, &list); err != nil {
			return microerror.Mask(err)
		}
		named := cmp.Or(store, cc.Spec.DataStore.Name)
		stores := slices.DeleteFunc(list.Items, func(s v1alpha1.DataStore) bool { return named != "" && s.Name != named })

		recorded, holder, err := r.findRecord(ctx, cc, stores)
		if err != nil {
			return err
		}
		if id, store = cmp.Or(recorded, id), holder; store == "" {
			if store, err = r.place(ctx, cc, named, stores); err != nil {
				return err
			}
		}
	}
	status.ID, status.DataStore = id, v1alpha1.Placement{Name: store, Prefix: key.FirstPrefix(id)}
	return nil
}

// findRecord looks for data that this name left behind when the management objects were lost.
func (r *Resource) findRecord(ctx context.Context, cc *controllercontext.Context, stores []v1alpha1.DataStore) (id, holder string, err error) {
	for i := range stores {
		if etcd.Unavailable(&stores[i]) != nil {
			continue
		}
		store, err := r.config.Stores.Open(ctx, &stores[i])
		if err != nil {
			return "", "", err
		}
		if id, err := store.Find(ctx, cc.Name()); err != nil || id != "" {
			return id, stores[i].Name, err
		}
	}
	return "", "", nil
}
