// Package pausedquota holds paused tenants to their quota. Whoever may edit a tenant may pause it, which stops
// its chain, and the store that it shares must not depend on that.
package pausedquota

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/meter"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

const (
	workers = 4
	// recheck picks up a new connection to the store, which ends the watch on the old one.
	recheck = 30 * time.Second
)

// Setup adds the controller to a manager. Its watches of stores end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, records tenantrecord.Records, stores etcd.Stores) error {
	changed, wake := controlloop.Wakeups(ctx)
	recorder := mgr.GetEventRecorder(owned.Manager)
	enforcer := &enforcer{
		records: records,
		stores:  stores,
		meters:  meter.New(ctx, changed),
		warn:    func(tenant *v1alpha1.TenantCluster, event controlloop.Event) { event.Record(recorder, tenant) },
	}
	// A pause that comes from Cluster API shows as a write of the tenant's status, so no change is filtered out.
	return microerror.Mask(builder.ControllerManagedBy(mgr).Named("pausedquota").WithOptions(controlloop.Options(workers)).
		For(&v1alpha1.TenantCluster{}).WatchesRawSource(wake).Complete(enforcer))
}

type enforcer struct {
	records tenantrecord.Records
	stores  etcd.Stores
	meters  meter.Meters
	warn    func(*v1alpha1.TenantCluster, controlloop.Event)
}

// Reconcile sets only the store's role. It writes nothing to the tenant, or inside it.
func (e *enforcer) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	tenant, record, err := e.find(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	// During a restore the store holds the data twice.
	if record == nil || record.Hold != nil {
		e.meters.Forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: recheck}, e.enforce(ctx, tenant, record)
}

// find returns no keyring unless the tenant is paused.
func (e *enforcer) find(ctx context.Context, name types.NamespacedName) (*v1alpha1.TenantCluster, *tenantrecord.Record, error) {
	tenant, reader := &v1alpha1.TenantCluster{}, e.records.Objects.Client
	if err := reader.Get(ctx, name, tenant); err != nil {
		return nil, nil, microerror.Mask(client.IgnoreNotFound(err))
	}
	if !tenantstate.Annotated(tenant) {
		if until, err := clusterapi.PausedByOwners(reader)(ctx, tenant); until == "" {
			return nil, nil, err
		}
	}
	// A tenant that was made paused has not taken up the data that its name may have.
	record, err := e.records.OfName(ctx, name)
	if record == nil || record.Kept != nil || record.ID != tenant.Status.ID {
		return nil, nil, err
	}
	return tenant, record, nil
}

func (e *enforcer) enforce(ctx context.Context, tenant *v1alpha1.TenantCluster, record *tenantrecord.Record) error {
	object := &v1alpha1.DataStore{}
	if err := e.records.Objects.Client.Get(ctx, client.ObjectKey{Name: record.DataStore}, object); apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return microerror.Mask(err)
	}
	store, err := e.stores.Open(ctx, object)
	if err != nil {
		return err
	}
	scope, err := meter.ScopeOf(ctx, e.records, record.Tenant(), record.ID, record.Placement())
	if err != nil {
		return err
	}
	used, known := e.meters.Observe(record.Tenant(), store, scope)
	if !known {
		return nil
	}
	readOnly := meter.ReadOnly(used, tenant.Spec.DataStore.QuotaBytes())
	if err := store.SetWritable(ctx, record.ID, !readOnly); err != nil || !readOnly {
		return err
	}
	e.warn(tenant, controlloop.Event{
		Type:    corev1.EventTypeWarning,
		Reason:  v1alpha1.ReasonStoreReadOnly,
		Action:  v1alpha1.ConditionWithinQuota,
		Message: "The data has reached one and a half times the quota, so the store takes no write of this tenant; raise spec.dataStore.quota.",
	})
	return nil
}
