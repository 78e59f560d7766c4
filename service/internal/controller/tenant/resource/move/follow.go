package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// tryTimeout ends a copy that never catches up.
const tryTimeout = time.Hour

var errCalledOff = errors.New("it was called off, since a store is not ready")

// follow keeps a job going for the move that the record names, and stores how it ends.
func (r *Resource) follow(ctx context.Context, cc *controllercontext.Context) error {
	record, err := r.config.Records.Get(ctx, cc.Name())
	if record == nil || record.MovingTo == "" || record.Hold != nil {
		return err
	}
	j, err := r.jobFor(ctx, cc, record)
	if err != nil {
		return err
	}
	outcome, ended := r.config.Jobs.Run(cc.Name(), fmt.Sprint(record.DataStore, " ", record.MovingTo, " ", j.tries), j.run)
	if !ended {
		return chain.Waiting(v1alpha1.ReasonMoving, "moving the data from DataStore %s to %s", record.DataStore, record.MovingTo)
	}
	r.config.Jobs.Stop(cc.Name())
	if outcome.Err != nil {
		return outcome.Err
	}
	if outcome.Result == nil {
		// The next pass points the tenant's name at the new store.
		cc.RequeueAfter(0)
		switching := chain.Waiting(v1alpha1.ReasonMoving, "switching to DataStore %s", record.MovingTo)
		return cmp.Or(r.arrive(ctx, record), switching)
	}
	stayed := chain.Waiting(v1alpha1.ReasonMoving, "the move to DataStore %s is no longer wanted, and has been called off", record.MovingTo)
	if stillWanted(cc, record) {
		stayed = chain.Waiting(v1alpha1.ReasonMoveFailed, "the move to DataStore %s has failed: %w. The tenant is still in %s, and Berth tries again",
			record.MovingTo, outcome.Result, record.DataStore)
		r.failures.Store(cc.Object.UID, failure{named: cc.Spec.DataStore.Name, err: stayed, until: cc.Now.Add(retryDelay)})
	}
	record.MovingTo = ""
	return cmp.Or(r.config.Records.Save(ctx, record), stayed)
}

func stillWanted(cc *controllercontext.Context, record *tenantrecord.Record) bool {
	return cc.Object.DeletionTimestamp == nil && wanted(cc) && cmp.Or(cc.Spec.DataStore.Name, record.MovingTo) == record.MovingTo
}

// arrive changes the tenant's own record last, so that whatever is cut short is done again.
func (r *Resource) arrive(ctx context.Context, record *tenantrecord.Record) error {
	aside, err := r.config.Records.Aside(ctx, record.Tenant())
	if err != nil {
		return err
	}
	for _, kept := range aside {
		if kept.ID == record.ID && kept.DataStore == record.DataStore {
			kept.DataStore = record.MovingTo
			if err := r.config.Records.Save(ctx, kept); err != nil {
				return err
			}
		}
	}
	record.DataStore, record.MovingTo = record.MovingTo, ""
	return r.config.Records.Save(ctx, record)
}

// job outlives the pass that started it.
type job struct {
	tenant   types.NamespacedName
	id       string
	from, to etcd.Store
	// tries is false for a job that only finds out where an earlier one has left the tenant.
	tries bool
}

func (r *Resource) jobFor(ctx context.Context, cc *controllercontext.Context, record *tenantrecord.Record) (job, error) {
	j := job{tenant: cc.Name(), id: record.ID, tries: stillWanted(cc, record)}
	for i, side := range []*etcd.Store{&j.from, &j.to} {
		store := &v1alpha1.DataStore{}
		store.Name = []string{record.DataStore, record.MovingTo}[i]
		found, err := r.config.Records.Objects.Find(ctx, store)
		if found {
			*side, err = r.config.Stores.Open(ctx, store)
		}
		if j.tries = j.tries && found && err == nil && etcd.Unavailable(store) == nil; j.from == nil {
			return j, cmp.Or(err, etcd.Missing(store.Name))
		}
	}
	// The old store alone can say that the tenant has stayed.
	j.to = cmp.Or(j.to, j.from)
	return j, nil
}

func (j job) run(ctx context.Context) (stayed, err error) {
	stayed = errCalledOff
	if j.tries {
		limited, cancel := context.WithTimeout(ctx, tryTimeout)
		defer cancel()
		held, err := j.from.Move(limited, j.id, j.to)
		stayed = cmp.Or(err, stayed)
		log.FromContext(ctx).Info("a try at a move has ended", "tenant", j.tenant, "held", held.String(), "failed", err != nil)
	}
	if moved, err := j.from.Settle(ctx, j.id, j.to); err != nil || !moved {
		return stayed, err
	}
	return nil, j.to.Claim(ctx, j.tenant, j.id)
}
