package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/etcd"
)

// interval is how often a store is checked: etcd's health cannot be watched.
const interval = 10 * time.Second

// EnsureCreated sets Ready. It only reports a fault, since later steps may cure it.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	cc.RequeueAfter(interval)
	cc.Checked = true
	version, err := r.check(ctx, cc)
	if err != nil {
		cause := controlloop.CauseOf(chain.Classify(err))
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
		cc.Report(err)
		return nil
	}
	if !cc.HasServed() {
		// Only a store that has served is inspected.
		cc.RequeueAfter(0)
	}
	cc.Object.Status.Version = version
	// Tenants that do not use the proxy yet are served without it.
	if down := cc.Proxy.Down; !down.None() && cc.Object.Status.DirectTenants == 0 {
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, down.Reason, down.Message)
		return nil
	}
	message := fmt.Sprintf("The store runs etcd %s, has a quorum, and keeps tenants apart.", version)
	if cc.Object.Spec.Postgres != nil {
		message = fmt.Sprintf("The store runs PostgreSQL %s, and keeps tenants apart.", version)
	}
	cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable, message)
	return nil
}

func (r *Resource) check(ctx context.Context, cc *controllercontext.Context) (string, error) {
	store, err := r.config.Stores.Open(ctx, cc.Object)
	if err != nil {
		return "", err
	}
	cc.Store, cc.Object.Status.Endpoints = store, store.Access().Endpoints
	if err := r.checkAlone(ctx, cc); err != nil {
		return "", err
	}
	if problem := cc.Members.Problem; problem.Reason == v1alpha1.ReasonDataLost {
		return "", chain.Invalid(problem.Reason, "%s", problem.Message)
	} else if lost := lostQuorum(cc); !lost.None() {
		cc.Members.Problem = lost
		// No event tells when an external store is back.
		cc.RequeueAfter(time.Second)
		return "", chain.Waiting(lost.Reason, "%s", lost.Message)
	} else if !cc.Members.Quorum() {
		return "", chain.Waiting(problem.Reason, "%s", problem.Message)
	}
	if cc.Managed() != nil && (cc.Condition(v1alpha1.ConditionReady).Status != metav1.ConditionTrue || cc.Object.Status.InitialRevision == 0) {
		if err := prepare(ctx, store, &cc.Object.Status); err != nil {
			return "", err
		}
	}
	return store.Check(ctx)
}

// checkAlone keeps a new store off the PostgreSQL database of another, as when a Secret has been copied.
func (r *Resource) checkAlone(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Object.Spec.Postgres == nil || cc.HasServed() {
		return nil
	}
	var stores v1alpha1.DataStoreList
	err := r.config.Objects.Client.List(ctx, &stores)
	for _, other := range stores.Items {
		if other.Name != cc.Object.Name && other.Status.Version != "" && slices.Equal(other.Status.Endpoints, cc.Object.Status.Endpoints) {
			return chain.Invalid(v1alpha1.ReasonUnsuitableStore, "DataStore %s already uses this database; give each store a database of its own", other.Name)
		}
	}
	return microerror.Mask(err)
}

// prepare turns auth on, and learns where the store began: old volumes may be older than the DataStore.
// It leaves alone an etcd that is not the one which served before.
func prepare(ctx context.Context, store etcd.Store, status *v1alpha1.DataStoreStatus) error {
	if status.InitialRevision != 0 {
		if origin, err := store.Origin(ctx); err != nil {
			return err
		} else if origin != status.InitialRevision {
			return chain.Invalid(v1alpha1.ReasonDataLost,
				"the store answers without the data that it had; put its volumes back, or %s", controllercontext.RestoreAdvice)
		}
		return store.EnableAuth(ctx)
	}
	if err := store.EnableAuth(ctx); err != nil {
		return err
	}
	origin, err := store.Origin(ctx)
	if err == nil {
		status.InitialRevision = origin
	}
	return err
}
