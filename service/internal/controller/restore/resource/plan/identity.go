package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// identify returns what is known of the data that this name has now. Without a keyring, that is
// a store's record: the store may have outlived the management cluster. It is empty for a new tenant.
func (r *Resource) identify(ctx context.Context, cc *controllercontext.Context) (present tenantrecord.Description, err error) {
	if cc.Record != nil {
		return cc.Record.Description, nil
	}
	var list v1alpha1.DataStoreList
	if err := r.config.Objects.Client.List(ctx, &list); err != nil {
		return present, microerror.Mask(err)
	}
	var newest int64
	for i := range list.Items {
		name := list.Items[i].Name
		if !readable(&list.Items[i]) && cc.Object.Spec.DataStoreName != "" {
			continue
		}
		store, err := r.config.Stores.Open(ctx, name)
		if err != nil {
			return present, fmt.Errorf("%w. It may hold data of this name; to go on without it, name another store in spec.dataStoreName", err)
		}
		id, err := store.Find(ctx, cc.TenantName())
		if err != nil {
			return present, err
		} else if id == "" || deleted(cc, id) {
			continue
		}
		// A store that the tenant has left keeps its record for as long as it keeps the replaced data.
		prefixes, err := store.Generations(ctx, id)
		if err != nil {
			return present, err
		}
		if generation := highest(prefixes); present.ID == "" || generation > newest {
			present, newest = tenantrecord.Description{ID: id, Data: placement.Data{DataStore: name}}, generation
		}
	}
	return present, nil
}

// deleted reports whether an ID is that of a deleted tenant, whose data is no longer the name's.
func deleted(cc *controllercontext.Context, id string) bool {
	return slices.ContainsFunc(cc.Aside, func(record *tenantrecord.Record) bool {
		return record.ID == id && record.Kept.Cause != v1alpha1.KeptReplaced
	})
}

// inUse returns the prefix of the data that the restore replaces. A keyring that is lost or outdated does not name it.
func (r *Resource) inUse(ctx context.Context, cc *controllercontext.Context, present tenantrecord.Description) (string, error) {
	if present.ID == "" {
		return "", nil
	}
	prefixes, err := r.generations(ctx, present.DataStore, present.ID)
	if err != nil && cc.Record != nil && !slices.Contains([]string{"", present.DataStore}, key.Name(cc.Object.Spec.DataStoreName)) {
		return present.Prefix, nil // A store that is down can be left.
	} else if err != nil {
		return "", err
	}
	prefixes = slices.DeleteFunc(prefixes, func(prefix string) bool { return cc.Kept(v1alpha1.Placement{Name: present.DataStore, Prefix: prefix}) })
	slices.SortFunc(prefixes, func(a, b string) int { return cmp.Compare(key.Generation(b), key.Generation(a)) })
	switch {
	case cc.Record == nil:
		return r.proven(ctx, cc, present, prefixes)
	case len(prefixes) == 0 || slices.Contains(prefixes, present.Prefix):
		return present.Prefix, nil
	default:
		return prefixes[0], nil
	}
}

func (r *Resource) generations(ctx context.Context, name, id string) ([]string, error) {
	store, err := r.config.Stores.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	return store.Generations(ctx, id)
}

func highest(prefixes []string) (generation int64) {
	for _, prefix := range prefixes {
		generation = max(generation, key.Generation(prefix))
	}
	return generation
}
