package etcd

import (
	"context"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/kube/owned"
)

// OpenNamed opens a DataStore to read or erase, which a full one allows too. It returns nil, and no error, if there is none of that name.
func OpenNamed(ctx context.Context, objects owned.Objects, stores Stores, name string) (Store, error) {
	if name == "" {
		return nil, nil
	}
	object := &v1alpha1.DataStore{}
	object.Name = name
	if found, err := objects.Find(ctx, object); !found {
		return nil, err
	}
	if err := Unreadable(object); err != nil {
		return nil, err
	}
	return stores.Open(ctx, object)
}

// OpenHolder is like [OpenNamed] for the store that holds a tenant's data, and so must exist.
func OpenHolder(ctx context.Context, objects owned.Objects, stores Stores, name string) (Store, error) {
	store, err := OpenNamed(ctx, objects, stores, name)
	if store == nil && err == nil {
		err = Missing(name)
	}
	return store, err
}

// Missing is the error for a DataStore that holds a tenant's data and does not exist.
func Missing(name string) error {
	return chain.Waiting(v1alpha1.ReasonDataStoreUnavailable, "DataStore %s, which holds the data, does not exist; apply it again", name)
}
