package cleanup

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

// EnsureDeleted erases the keys last, so that data is never left without them.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	// A tenant without an ID made nothing. Retained data of its name is not its to erase.
	if cc.Object.Status.ID == "" {
		return nil
	}
	if err := r.config.Objects.Delete(ctx, key.Owner(cc.Object), &corev1.Secret{ObjectMeta: key.PodSecret(cc.Object)}); err != nil {
		return err
	}

	if cc.Object.Spec.DeletionPolicy == v1alpha1.DeletionPolicyRetain {
		// Retain is also the way to let a tenant go while its store is down, so nothing here may hold it.
		if err := r.inStore(ctx, cc, func(store etcd.Store) error { return store.Revoke(ctx, cc.Name()) }); err != nil {
			log.FromContext(ctx).Info("the retained tenant keeps its store user", "cause", err.Error())
		}
		return nil
	}
	if err := r.inStore(ctx, cc, func(store etcd.Store) error { return store.Erase(ctx, cc.Name()) }); err != nil {
		return fmt.Errorf("the data cannot be erased yet. Deletion goes on by itself when the store is back; "+
			"to finish now and leave the data, set spec.deletionPolicy to Retain. Cause: %w", err)
	}
	return r.config.Keyrings.Delete(ctx, cc.Name())
}

// inStore does nothing if the DataStore no longer exists.
func (r *Resource) inStore(ctx context.Context, cc *controllercontext.Context, operation func(etcd.Store) error) error {
	object := &v1alpha1.DataStore{}
	object.Name = cc.Object.Status.DataStore.Name
	if ring, err := r.config.Keyrings.Get(ctx, cc.Name()); ring != nil {
		object.Name = ring.DataStore
	} else if err != nil && chain.Classify(err).Class == chain.ClassTransient {
		return err
	}
	if object.Name == "" {
		return nil
	}
	if found, err := r.config.Objects.Find(ctx, object); !found {
		return err
	}
	// A full store takes deletions, and they are what cures it.
	if err := etcd.Unreadable(object); err != nil {
		return err
	}
	store, err := r.config.Stores.Open(ctx, object)
	if err != nil {
		return err
	}
	return operation(store)
}
