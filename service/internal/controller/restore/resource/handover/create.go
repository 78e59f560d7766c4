package handover

import (
	"context"
	"errors"
	"fmt"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/controller/restore/stores"
	"berth.dev/berth/service/internal/controller/restore/template"
)

// leaveRetries is small: a store that is down is a reason to move, and the tenant is stopped meanwhile.
const leaveRetries = 3

// EnsureCreated releases the hold last, so that whatever is cut short is done again.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if !cc.Switched() {
		return nil
	}
	if status, previous := &cc.Object.Status, cc.Hold().Previous.Name; status.LeftIn != previous {
		if err := r.leave(ctx, cc); err != nil && status.Failures < leaveRetries {
			return chain.Transient(chain.Classify(err).Reason, "%w; the tenant's user there cannot be removed yet", err)
		} else if err != nil {
			log.FromContext(ctx).Info("the tenant's user is left", "store", previous, "cause", err.Error())
			status.LeftIn = previous
			return cc.WriteStatus(ctx)
		}
	}
	if err := errors.Join(r.follow(ctx, cc), r.create(ctx, cc)); err != nil {
		return err
	}
	return r.release(ctx, cc)
}

// leave removes a tenant's user from a store that it has moved from. Its data there is kept.
func (r *Resource) leave(ctx context.Context, cc *controllercontext.Context) error {
	name := cc.Hold().Previous.Name
	if name == "" || name == cc.Record.DataStore {
		return nil
	}
	previous, err := r.config.Stores.Open(ctx, name)
	if errors.Is(err, stores.ErrMissing) {
		return nil
	} else if err != nil {
		return err
	}
	present, err := r.config.Stores.Open(ctx, cc.Record.DataStore)
	if err != nil {
		return err
	}
	from, fromErr := previous.Mark(ctx, cc.Record.ID)
	to, toErr := present.Mark(ctx, cc.Record.ID)
	// Two DataStores can name one etcd.
	if err := errors.Join(fromErr, toErr); err != nil || from.Store == to.Store {
		return err
	}
	if id, err := previous.Find(ctx, cc.TenantName()); err != nil || id != cc.Record.ID {
		return err
	}
	return previous.Revoke(ctx, cc.TenantName())
}

// follow keeps a spec that names a store valid after a move.
func (r *Resource) follow(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Tenant == nil {
		return nil
	}
	if named := tenantstate.NamedStore(cc.Tenant); named == "" || named == cc.Record.DataStore {
		return nil
	}
	rename := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"dataStore": {"name": %q}}}`, cc.Record.DataStore))
	// The control plane comes first, since it writes the tenant's spec.
	if name := tenantstate.ControlPlane(cc.Tenant); name != "" {
		plane := &controlplanev1.BerthControlPlane{ObjectMeta: metav1.ObjectMeta{Namespace: cc.Tenant.Namespace, Name: name}}
		if err := r.config.Objects.Client.Patch(ctx, plane, rename); client.IgnoreNotFound(err) != nil {
			return microerror.Mask(fmt.Errorf("cannot name the new store in BerthControlPlane %s: %w", name, err))
		}
	}
	return microerror.Mask(r.config.Objects.Client.Patch(ctx, cc.Tenant, rename))
}

func (r *Resource) create(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Tenant != nil || cc.Hold().Spec == nil {
		return nil
	}
	tenant := template.Tenant(cc.TenantName(), cc.Hold().Spec)
	switch err := r.config.Objects.Client.Create(ctx, tenant); {
	case apierrors.IsInvalid(err), apierrors.IsForbidden(err):
		return chain.Invalid(v1alpha1.ReasonValidationFailed,
			"the data is restored, but TenantCluster %s was refused (%w); lift that limit, or apply it yourself", tenant.Name, err)
	case err != nil:
		return microerror.Mask(err)
	}
	cc.Tenant = tenant
	return nil
}

func (r *Resource) release(ctx context.Context, cc *controllercontext.Context) error {
	record := *cc.Record
	record.Hold = nil
	if err := r.config.Records.Save(ctx, &record); err != nil {
		return err
	}
	cc.Record = &record
	return nil
}
