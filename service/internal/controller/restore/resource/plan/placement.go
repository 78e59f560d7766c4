package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/store/etcd"
)

type candidate struct {
	store   *v1alpha1.DataStore
	tenants int
}

// place returns the store that is named, else the tenant's own, else the least used one that can take the backup.
func (r *Resource) place(ctx context.Context, cc *controllercontext.Context, id, own string) (string, error) {
	candidates, err := r.candidates(ctx, cmp.Or(key.Name(cc.Object.Spec.DataStoreName), own))
	if err != nil {
		return "", err
	}
	var refusal, outage error
	for _, c := range candidates {
		switch err := r.admit(ctx, cc, c, id, own); {
		case err == nil:
			return c.store.Name, nil
		case chain.Classify(err).Class != chain.ClassInvalid:
			outage = cmp.Or(outage, err)
		case refusal == nil || chain.Classify(refusal).Reason == v1alpha1.ReasonNoDataStore:
			refusal = err
		}
	}
	// A store that is down may yet take the backup, so a refusal by the others is not final.
	return "", cmp.Or(outage, refusal, chain.Waiting(v1alpha1.ReasonNoDataStore, "there is no DataStore; create one"))
}

// candidates returns one store if it is named, and otherwise all, the least used first.
func (r *Resource) candidates(ctx context.Context, named string) ([]candidate, error) {
	var list v1alpha1.DataStoreList
	if named != "" {
		store, err := r.config.Stores.Find(ctx, named)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, *store)
	} else if err := r.config.Objects.Client.List(ctx, &list); err != nil {
		return nil, microerror.Mask(err)
	}
	var candidates []candidate
	for i := range list.Items {
		usage, err := r.config.Records.Usage(ctx, list.Items[i].Name)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, candidate{store: &list.Items[i], tenants: usage.Live.Len() + usage.Retained.Len()})
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.tenants, b.tenants), cmp.Compare(a.store.Name, b.store.Name))
	})
	return candidates, nil
}

func (r *Resource) admit(ctx context.Context, cc *controllercontext.Context, c candidate, id, own string) error {
	name := c.store.Name
	if why := c.refusal(); why != "" && name != own {
		return chain.Invalid(v1alpha1.ReasonNoDataStore, "DataStore %s %s; name another in spec.dataStoreName, or add one", name, why)
	}
	if set, err := policies.Of(ctx, r.config.Objects, cc.Object.Namespace); err != nil {
		return err
	} else if broken := set.Store(name); len(broken) > 0 && name != own {
		return chain.Invalid(v1alpha1.ReasonNoDataStore, "%s; name another in spec.dataStoreName", broken[0])
	}
	store, err := r.config.Stores.Open(ctx, name)
	if err != nil {
		return err
	}
	if recorded, err := store.Find(ctx, cc.TenantName()); err != nil {
		return err
	} else if recorded != id && deleted(cc, recorded) {
		cc.RequeueAfter(recheckHold)
		return chain.Waiting(v1alpha1.ReasonPending, "waiting for DataStore %s to set aside the deleted tenant %s (ID %s)", name, cc.TenantName(), recorded)
	} else if recorded != "" && recorded != id {
		return chain.Invalid(v1alpha1.ReasonNameTaken, "DataStore %s holds other data of the name %s (ID %s); name another in spec.dataStoreName",
			name, cc.TenantName(), recorded)
	}
	return checkRoom(c.store, cc.Backup.Bytes)
}

func checkRoom(store *v1alpha1.DataStore, bytes int64) error {
	if etcd.Full(store) {
		return chain.Invalid(v1alpha1.ReasonNoRoom, "DataStore %s is full; name another in spec.dataStoreName", store.Name)
	}
	if needs, free := etcd.Room(store, bytes); needs > free {
		return chain.Invalid(v1alpha1.ReasonNoRoom, "the backup needs %s beside the present data, and DataStore %s has %s free; "+
			"name a larger one in spec.dataStoreName, or purge some of what berth get --deleted lists",
			mebibytes(needs), store.Name, mebibytes(free))
	}
	return nil
}

func (c candidate) refusal() string { return etcd.Refusal(c.store, c.tenants) }

func readable(store *v1alpha1.DataStore) bool { return etcd.Unreadable(store) == nil }
