package health

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/datastore/controllercontext"
)

// interval is how often a store is checked: etcd's health cannot be watched.
const interval = 10 * time.Second

// EnsureCreated sets Ready.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	cc.RequeueAfter(interval)
	cc.Checked = true
	version, err := r.check(ctx, cc)
	if err != nil {
		cause := controlloop.CauseOf(chain.Classify(err))
		cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, cause.Reason, cause.Message)
		return err
	}
	cc.Object.Status.Version = version
	cc.SetCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonAvailable,
		fmt.Sprintf("The store runs etcd %s, has a quorum, and keeps tenants apart.", version))
	return nil
}

func (r *Resource) check(ctx context.Context, cc *controllercontext.Context) (string, error) {
	store, err := r.config.Stores.Open(ctx, cc.Object)
	if err != nil {
		return "", err
	}
	cc.Object.Status.Endpoints = store.Access().Endpoints
	if members := cc.Members; !members.Quorum() {
		return "", chain.Waiting(members.Problem.Reason, "%s", members.Problem.Message)
	}
	if cc.Managed() != nil && cc.Condition(v1alpha1.ConditionReady).Status != metav1.ConditionTrue {
		if err := store.EnableAuth(ctx); err != nil {
			return "", err
		}
	}
	return store.Check(ctx)
}
