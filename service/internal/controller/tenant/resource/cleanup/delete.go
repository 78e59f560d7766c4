package cleanup

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// EnsureDeleted keeps the data and keys, unless their erasure was asked for. Keeping needs no store, so it goes on while that is down.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	// A tenant without an ID made nothing. Retained data of its name is not its to erase.
	if cc.Object.Status.ID == "" {
		return nil
	}
	if err := r.config.Objects.Delete(ctx, key.Owner(cc.Object), &corev1.Secret{ObjectMeta: key.PodSecret(cc.Object)}); err != nil {
		return err
	}
	service := &corev1.Service{ObjectMeta: key.StoreService(cc.Object, r.config.Records.Namespace)}
	if err := r.config.Objects.Delete(ctx, key.StoreServiceOwner(cc.Object), service); err != nil {
		return err
	}
	record, err := r.config.Records.Live().Get(ctx, cc.Name())
	if fault := chain.Classify(err); fault != nil && fault.Class == chain.ClassTransient {
		return err
	} else if fault != nil && fault.Reason == v1alpha1.ReasonOtherNamespace || notTakenUp(cc, record) {
		return nil
	}

	switch policy := tenantstate.Asked(cc.Object).DeletionPolicy; {
	case policy == v1alpha1.DeletionPolicyPurge, policy != v1alpha1.DeletionPolicyRetain && r.config.GracePeriod == 0:
		if err := r.erase(ctx, cc, record); err != nil {
			return fmt.Errorf("the data cannot be erased yet: %w. Deletion goes on by itself when the store is back; "+
				"to finish now and leave the data, set spec.deletionPolicy to Retain", err)
		}
		return nil
	case record != nil && record.Hold != nil && record.Hold.Made && !record.Hold.Switched:
		// The keyring is that of a restore, which has yet to fill it.
		return nil
	case policy != v1alpha1.DeletionPolicyRetain && err == nil && r.empty(ctx, cc, record):
		return r.erase(ctx, cc, record)
	default:
		return r.keep(ctx, cc, record)
	}
}

// notTakenUp reports whether the name's keyring is that of an earlier tenant.
func notTakenUp(cc *controllercontext.Context, record *tenantrecord.Record) bool {
	return record != nil && record.Kept != nil && (record.Kept.Action != "" || record.ID != cc.Object.Status.ID)
}

// empty reports whether the store confirms that a tenant that never ran has nothing to keep.
func (r *Resource) empty(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record) bool {
	if record != nil && record.Version != "" {
		return false
	}
	store, id, err := r.storeOf(ctx, cc, record)
	if store == nil || err != nil {
		return false
	}
	hasData, err := store.HasData(ctx, id)
	return err == nil && !hasData
}

// keep leaves data whose keyring is missing or damaged as it is, under its name.
func (r *Resource) keep(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record) error {
	if record == nil || tenantstate.Asked(cc.Object).DeletionPolicy == v1alpha1.DeletionPolicyRetain {
		if err := r.inStore(ctx, cc, record, func(store etcd.Store) error { return store.Revoke(ctx, cc.Name()) }); err != nil {
			log.FromContext(ctx).Info("the retained tenant keeps its store user", "cause", err.Error())
		}
	}
	if record == nil {
		return nil
	}
	description := kept(cc.Object, cc.Now, r.config.GracePeriod)
	if description.Template != nil {
		written, err := cc.WrittenSpec(ctx, r.config.Objects.Live)
		if err != nil {
			return err
		}
		description.WrittenSpec = written
	}
	next, err := r.config.Records.Keep(ctx, record, description)
	if err != nil || !next.Aside() {
		return err
	}
	return r.config.Records.Remove(ctx, record)
}

// erase removes the keys last, so that data is never left without them.
func (r *Resource) erase(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record) error {
	aside, err := r.config.Records.Live().Aside(ctx, cc.Name())
	if err != nil {
		return err
	}
	id := idOf(cc, record)
	// An earlier pass has kept this tenant, or the status names one that was deleted before it.
	if record == nil && slices.ContainsFunc(aside, func(old *tenantrecord.Record) bool { return old.ID == id && old.Kept.Cause == v1alpha1.KeptDeleted }) {
		return nil
	}
	if err := r.inStore(ctx, cc, record, func(store etcd.Store) error { return store.Erase(ctx, cc.Name()) }); err != nil {
		return err
	}
	if err := r.config.Records.PurgeAll(ctx, aside, id); err != nil {
		return err
	}
	return r.config.Records.Delete(ctx, cc.Name())
}

// inStore does nothing unless the DataStore exists, and records this tenant under the name.
func (r *Resource) inStore(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record, operation func(etcd.Store) error) error {
	store, id, err := r.storeOf(ctx, cc, record)
	if store == nil {
		return err
	}
	if recorded, err := store.Find(ctx, cc.Name()); err != nil || recorded != id {
		return err
	}
	return operation(store)
}

func idOf(cc *controllercontext.Context, record *tenantrecord.Record) string {
	if record != nil {
		return record.ID
	}
	return cc.Object.Status.ID
}

func (r *Resource) storeOf(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record) (store etcd.Store, id string, err error) {
	name := cc.Object.Status.DataStore.Name
	if record != nil {
		name = record.DataStore
	}
	store, err = etcd.OpenNamed(ctx, r.config.Objects, r.config.Stores, name)
	return store, idOf(cc, record), err
}
