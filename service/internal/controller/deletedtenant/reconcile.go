package deletedtenant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

const (
	// recheck stands in for a watch on stores.
	recheck = 5 * time.Second
	// soon is for a pass that has changed what it had read.
	soon = 10 * time.Millisecond
)

type reconciler struct {
	Config
	cached, records tenantrecord.Records
	now             func() time.Time
}

func newReconciler(config Config, now func() time.Time) *reconciler {
	cached := tenantrecord.Records{Objects: config.Objects, Namespace: config.Namespace}
	return &reconciler{Config: config, cached: cached.WithoutKeys(), records: cached.Live(), now: now}
}

// Reconcile decides on what the API server says, and asks the cache only whether there is anything to decide.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if s, err := observe(ctx, r.cached, request.NamespacedName); err != nil || s.idle() {
		return reconcile.Result{}, err
	}
	s, err := observe(ctx, r.records, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, err
	}
	again, err := r.pass(ctx, s)
	if apierrors.IsConflict(err) {
		again, err = soon, nil
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

// pass returns when the next one is due. A fault with one keyring is shown on its DeletedTenant, and holds up no other.
func (r *reconciler) pass(ctx context.Context, s *state) (again time.Duration, err error) {
	if s.unused() && s.named.Kept == nil {
		// Its tenant was retained by an earlier release, or went without its finalizer.
		_, err := r.records.Keep(ctx, s.named, placement.Kept{Cause: v1alpha1.KeptRetained, Since: metav1.NewTime(r.now())})
		return soon, err
	}
	within := func(d time.Duration) { again = min(cmp.Or(again, d), d) }
	faults := map[*tenantrecord.Record]error{}
	for _, record := range s.kept() {
		faults[record] = r.register(ctx, s, record)
	}
	var failed error
	for _, record := range s.kept() {
		if err := errors.Join(r.answer(ctx, s, record), r.expire(ctx, s, record)); err != nil {
			return 0, err
		}
		switch {
		case record.Kept.Undeleting():
			faults[record] = r.undelete(ctx, s, record)
		case record.Kept.Action == v1alpha1.ActionPurge:
			faults[record] = r.erase(ctx, s, record)
		default:
			if until := record.Kept.Until; until != nil {
				within(max(until.Sub(r.now()), soon))
			}
			failed = cmp.Or(failed, r.publish(ctx, s, record, faults[record]))
			continue
		}
		if faults[record] == nil || apierrors.IsConflict(faults[record]) {
			return soon, faults[record]
		}
		failed = cmp.Or(failed, r.publish(ctx, s, record, faults[record]))
	}
	for _, fault := range faults {
		if fault != nil {
			within(recheck)
		}
	}
	return again, cmp.Or(failed, r.unpublish(ctx, s))
}

// expire starts the time of replaced data once its successor serves, and begins the erasure of what has had its time.
func (r *reconciler) expire(ctx context.Context, s *state, record *tenantrecord.Record) error {
	kept, now := record.Kept, r.now()
	succeeded := s.hasName(record) && s.named.Hold == nil && tenantstate.Serves(s.tenant) == s.named.Placement() && s.named.Placement() != record.Placement()
	if kept.Cause == v1alpha1.KeptReplaced && kept.Until == nil && succeeded {
		kept.Until = new(metav1.NewTime(now.Add(r.GracePeriod)))
	}
	if kept.Action == "" && kept.Until != nil && !now.Before(kept.Until.Time) {
		kept.Action = v1alpha1.ActionPurge
	}
	return r.records.Save(ctx, record)
}

// register frees the name of a deleted tenant in each store that has data of it, and takes away its user. It gives the name back with the tenant.
func (r *reconciler) register(ctx context.Context, s *state, record *tenantrecord.Record) error {
	isDeleted := func(k *tenantrecord.Record) bool {
		return k.Kept != nil && k.Kept.Cause == v1alpha1.KeptDeleted && !k.Kept.Undeleting()
	}
	named := s.hasName(record)
	if !record.Aside() || !named && !isDeleted(record) && !slices.ContainsFunc(s.others(record), isDeleted) {
		return nil
	}
	store, err := r.open(ctx, record)
	switch {
	case store == nil:
		return err
	case named:
		return store.Rename(ctx, record.ID, record.AsideName(), s.name)
	}
	if err := store.Rename(ctx, record.ID, s.name, record.AsideName()); err != nil {
		return err
	}
	return store.Revoke(ctx, record.AsideName())
}

func (r *reconciler) open(ctx context.Context, record *tenantrecord.Record) (etcd.Store, error) {
	return etcd.OpenNamed(ctx, r.Objects, r.Stores, record.DataStore)
}

func waiting(format string, args ...any) error {
	return chain.Waiting(v1alpha1.ReasonPending, format, args...)
}
