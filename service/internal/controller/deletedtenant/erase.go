package deletedtenant

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// erase removes the keys last, so that data is never left without them. It waits for a store that is down, unless that is being deleted.
func (r *reconciler) erase(ctx context.Context, s *state, record *tenantrecord.Record) error {
	switch {
	case record.Aside() && s.hasName(record) && s.named.Hold != nil:
		return waiting("waiting for TenantRestore %s, which may read this data", s.named.Hold.Name)
	case s.hasName(record) && s.named.MovingTo != "":
		return waiting("waiting for the move to DataStore %s, which takes this data along", s.named.MovingTo)
	case record.Kept.Cause == v1alpha1.KeptReplaced && s.damaged != nil:
		return s.damaged
	}
	store, err := r.open(ctx, record)
	if err != nil && !r.givenUp(ctx, record.DataStore) {
		return err
	}
	switch {
	case record.Kept.Cause == v1alpha1.KeptReplaced:
		err = dropReplaced(ctx, s, store, record)
	case record.Aside() && s.hasName(record):
		// It is a leftover copy of the keyring that the name has.
		err = nil
	default:
		if err = r.records.PurgeAll(ctx, s.others(record), record.ID); err == nil {
			err = eraseID(ctx, store, record)
		}
	}
	if err != nil {
		return err
	}
	log.FromContext(ctx).Info("erased kept data", "id", record.ID, "cause", record.Kept.Cause, "store", record.DataStore)
	return r.records.Remove(ctx, record)
}

// givenUp reports whether the admin has marked a store as lost for good.
func (r *reconciler) givenUp(ctx context.Context, name string) bool {
	store := &v1alpha1.DataStore{}
	store.Name = name
	found, _ := r.Objects.Find(ctx, store)
	return found && store.Annotations[v1alpha1.LostAnnotation] == "true"
}

// dropReplaced erases one generation, and the ID's record in a store that the tenant has left.
func dropReplaced(ctx context.Context, s *state, store etcd.Store, record *tenantrecord.Record) error {
	if store == nil {
		return nil
	}
	generations, err := store.Generations(ctx, record.ID)
	if err != nil {
		return err
	}
	// A restore keeps the old data before it switches, so one that was cut short leaves it in use.
	others := s.others(record)
	if slices.ContainsFunc(others, func(other *tenantrecord.Record) bool {
		return other.Prefix == record.Prefix && other.DataStore == record.DataStore
	}) {
		return nil
	}
	if at := slices.Index(generations, record.Prefix); at >= 0 {
		if err := store.Drop(ctx, record.Prefix); err != nil {
			return err
		}
		generations = slices.Delete(generations, at, at+1)
	}
	if len(generations) > 0 || slices.ContainsFunc(others, func(other *tenantrecord.Record) bool { return other.DataStore == record.DataStore }) {
		return nil
	}
	return eraseID(ctx, store, record)
}

// eraseID erases all of an ID, under whichever of its two names the store records it.
func eraseID(ctx context.Context, store etcd.Store, record *tenantrecord.Record) error {
	if store == nil {
		return nil
	}
	for _, name := range []types.NamespacedName{record.AsideName(), record.Tenant()} {
		if recorded, err := store.Find(ctx, name); err != nil {
			return err
		} else if recorded == record.ID {
			return store.Erase(ctx, name)
		}
	}
	return nil
}
