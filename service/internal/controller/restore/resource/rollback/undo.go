package rollback

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/key"
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// undo erases what the keyring's hold has staged, and then releases it. A store that stays down keeps what it has.
func (r *Resource) undo(ctx context.Context, cc *controllercontext.Context, since time.Time) error {
	record, hold := cc.Record, cc.Hold()
	if cause := r.discard(ctx, cc, hold.Target); cause != nil {
		if err := cc.Insist(since, cause); err != nil {
			return err
		}
		log.FromContext(ctx).Info("staged data may be left", "store", hold.Target.Name, "prefix", hold.Target.Prefix, "cause", cause.Error())
		if cc.Held() {
			cc.Object.Status.LeftIn = hold.Target.Name
		}
	}
	// The old data is in use again, if the restore had come as far as to list it as replaced.
	for _, kept := range cc.Aside {
		if kept.Kept.Restore == hold.UID {
			if err := r.config.Records.Remove(ctx, kept); err != nil {
				return err
			}
		}
	}
	record.Hold = nil
	if hold.Made {
		return r.config.Records.Delete(ctx, cc.TenantName())
	}
	return r.config.Records.Save(ctx, record)
}

// sweep erases the partial copy that the deletion of a tenant has missed.
func (r *Resource) sweep(ctx context.Context, cc *controllercontext.Context) error {
	if !stray(cc) {
		return nil
	}
	return r.discard(ctx, cc, cc.Object.Status.DataStore)
}

// discard erases one generation, and the tenant's user and record if the store holds no other. It acts
// only on the ID that the store records for this name, so a forged status reaches no other tenant.
func (r *Resource) discard(ctx context.Context, cc *controllercontext.Context, placement v1alpha1.Placement) error {
	store, err := r.config.Stores.Open(ctx, placement.Name)
	if errors.Is(err, stores.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	id, _ := key.Split(placement.Prefix)
	recorded, err := store.Find(ctx, cc.TenantName())
	if err != nil || id == "" {
		return err
	}
	if recorded != id {
		// A deleted tenant's record has another name, and stays for as long as its data is kept.
		aside := tenantrecord.Description{Namespace: cc.Object.Namespace, Name: cc.TenantName().Name, ID: id}.AsideName()
		if recorded, err := store.Find(ctx, aside); err != nil || recorded != id {
			return err
		}
		return store.Drop(ctx, placement.Prefix)
	}
	if err := store.Drop(ctx, placement.Prefix); err != nil {
		return err
	}
	switch more, err := store.HasData(ctx, id); {
	case err != nil:
		return err
	case !more:
		return store.Erase(ctx, cc.TenantName())
	case cc.Tenant == nil:
		return store.Revoke(ctx, cc.TenantName())
	default:
		return nil
	}
}
