package move

import (
	"cmp"
	"context"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

const (
	// recheck stands in for a watch on the stores to which the tenant could go.
	recheck = 5 * time.Second
	// retryDelay lies between a try that has failed and the next.
	retryDelay = 30 * time.Second
)

type failure struct {
	// named is spec.dataStore.name at that time.
	named string
	err   error
	until time.Time
}

// EnsureCreated sets Moving. It makes no request for a tenant that is to stay.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	var err error
	switch {
	case cc.Record == nil:
	case cc.Hold != nil:
		r.config.Jobs.Stop(cc.Name())
	case cc.Record.MovingTo != "":
		err = r.follow(ctx, cc)
	case cc.DataStore == nil:
	case wanted(cc):
		err = r.begin(ctx, cc)
	case cc.Condition(v1alpha1.ConditionMoving).Reason == v1alpha1.ReasonValidationFailed:
		meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionMoving)
	case cc.Condition(v1alpha1.ConditionMoving).Reason != "":
		r.failures.Delete(cc.Object.UID)
		cc.SetCondition(v1alpha1.ConditionMoving, metav1.ConditionFalse, v1alpha1.ReasonMoved, "The data is in DataStore "+cc.Record.DataStore+".")
	}
	if fault := chain.Classify(err); fault != nil {
		status := metav1.ConditionTrue
		if fault.Class == chain.ClassInvalid {
			status = metav1.ConditionFalse
		}
		cc.SetCondition(v1alpha1.ConditionMoving, status, fault.Reason, controlloop.Sentence(err.Error()))
		cc.RequeueAfter(recheck)
		cc.Report(err)
	}
	return nil
}

// wanted reports whether the tenant is to leave its store. One that names a store that is being drained stays in it.
func wanted(cc *controllercontext.Context) bool {
	if named := cc.Spec.DataStore.Name; named != "" {
		return named != cc.Record.DataStore
	}
	return cc.DataStore != nil && cc.DataStore.Spec.Drain
}

func (r *Resource) begin(ctx context.Context, cc *controllercontext.Context) error {
	if last, failed := r.failures.Load(cc.Object.UID); failed && last.(failure).named == cc.Spec.DataStore.Name && cc.Now.Before(last.(failure).until) {
		return last.(failure).err
	} else if cc.Record.Direct() || !cc.StoreReady || cc.Record.Version == "" {
		return chain.Waiting(v1alpha1.ReasonPending,
			"the move waits until the tenant has run behind the proxy of DataStore %s, and that is ready", cc.Record.DataStore)
	}
	// A restore to another store changes the spec before it lets go of the record, so in this order neither is behind the other.
	record, err := r.config.Records.Get(ctx, cc.Name())
	if err != nil {
		return err
	}
	tenant := &v1alpha1.TenantCluster{}
	if err := r.config.Records.Objects.Client.Get(ctx, cc.Name(), tenant); err != nil {
		return microerror.Mask(err)
	}
	if record == nil || record.Hold != nil || record.MovingTo != "" || record.DataStore != cc.Record.DataStore ||
		tenantstate.NamedStore(tenant) != cc.Spec.DataStore.Name {
		return nil
	}
	if record.MovingTo, err = r.choose(ctx, cc); err != nil {
		return err
	}
	r.config.Jobs.Stop(cc.Name())
	if err := r.config.Records.Save(ctx, record); err != nil {
		return err
	}
	return r.follow(ctx, cc)
}

// choose returns a store that takes the tenant, has room for it, and has nothing that the move would overwrite.
func (r *Resource) choose(ctx context.Context, cc *controllercontext.Context) (string, error) {
	var list v1alpha1.DataStoreList
	if err := r.config.Records.Objects.Client.List(ctx, &list); err != nil {
		return "", microerror.Mask(err)
	}
	aside, err := r.config.Records.Aside(ctx, cc.Name())
	if err != nil {
		return "", err
	}
	named, used := cc.Spec.DataStore.Name, cmp.Or(cc.Object.Status.Usage.Used, &resource.Quantity{}).Value()
	var fit []v1alpha1.DataStore
	for i := range list.Items {
		store := &list.Items[i]
		if why := unfit(store, cc.Record, aside, used); why == "" {
			fit = append(fit, *store)
		} else if store.Name == named {
			return "", validation.Refuse(storeField, "DataStore %s %s", named, why)
		}
	}
	name, err := r.config.Chooser.Choose(ctx, cc, named, fit)
	if err != nil {
		return "", err
	}
	store, err := etcd.OpenHolder(ctx, r.config.Records.Objects, r.config.Stores, name)
	if err != nil {
		return "", err
	}
	recorded, err := store.Find(ctx, cc.Name())
	if recorded != "" && recorded != cc.Record.ID {
		return "", validation.Refuse(storeField, "DataStore %s holds other data of this name (ID %s); name another store", name, recorded)
	}
	return name, err
}

var storeField = field.NewPath("spec", "dataStore", "name")

// unfit says why a store cannot take the data of a record, which is used bytes beside what is kept with it.
func unfit(store *v1alpha1.DataStore, record *tenantrecord.Record, aside []*tenantrecord.Record, used int64) string {
	for _, kept := range aside {
		if kept.ID == record.ID && kept.DataStore == record.DataStore {
			used += kept.Kept.Bytes
		} else if kept.ID == record.ID && kept.DataStore == store.Name {
			return "keeps this tenant's data from before a restore; purge that (see berth get --deleted), or name another store"
		}
	}
	if needs, free := etcd.Room(store, used); needs > free {
		return "has too little room for this tenant's data; name a larger store"
	}
	return ""
}
