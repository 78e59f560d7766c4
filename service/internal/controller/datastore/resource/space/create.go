package space

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/etcd"
)

// EnsureCreated reports the sizes and SpaceAvailable, and starts or follows a task in a managed store.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if len(cc.Reports) == 0 {
		if cc.Object.Status.Limit != nil {
			cc.SetCondition(v1alpha1.ConditionSpaceAvailable, metav1.ConditionUnknown, v1alpha1.ReasonDataStoreUnavailable, "No member answers.")
		}
		return nil
	}
	all, status := worst(cc.Reports), &cc.Object.Status
	if status.Size = follow(status.Size, all.Size, all.Limit); cc.Object.Spec.Postgres == nil {
		status.SizeInUse = follow(status.SizeInUse, all.InUse, all.Limit)
	}
	if all.Limit <= 0 {
		return nil
	}
	status.Limit = resource.NewQuantity(all.Limit, resource.BinarySI)
	available, reason, message := condition(all, cc.Condition(v1alpha1.ConditionSpaceAvailable), cc.Managed() != nil)
	cc.SetCondition(v1alpha1.ConditionSpaceAvailable, available, reason, message)
	cc.RequeueAfter(interval(all.Limit - all.InUse))

	switch {
	case cc.Store == nil || !cc.Members.Quorum() || all.Leaderless:
		return nil
	case cc.Managed() != nil:
		return r.maintain(ctx, cc, all)
	case all.Full:
		return chain.Invalid(v1alpha1.ReasonStoreFull, "the store is full; compact and defragment etcd, then run etcdctl alarm disarm")
	default:
		return nil
	}
}

func (r *Resource) maintain(ctx context.Context, cc *controllercontext.Context, all etcd.Report) error {
	kept, _ := r.memories.LoadOrStore(cc.Object.Name, &memory{Defragmented: map[string]time.Time{}})
	m := kept.(*memory)
	m.Floor, m.History.Limit = min(m.Floor, all.InUse), historyLimit(cc.Managed())
	m.History.observe(all)
	cc.RequeueAfter(interval(m.History.room(all)))

	if m.Running.none() {
		steady := cc.Change.None() && cc.Members.Problem.None() && len(cc.Reports) == len(cc.Object.Status.Members)
		if m.Running = plan(cc.Reports, steady, *m, cc.Now); !m.Running.none() {
			log.FromContext(ctx).Info("making room", "task", fmt.Sprintf("%+v", m.Running), "size", all.Size, "inUse", all.InUse)
		} else if all.Full {
			return chain.Invalid(v1alpha1.ReasonStoreFull, "live data fills the store; delete a tenant, or restore one into another DataStore")
		} else {
			return nil
		}
	}
	cc.RequeueAfter(time.Second)
	store, running := cc.Store, m.Running
	outcome, ended := r.config.Jobs.Run(client.ObjectKeyFromObject(cc.Object), "task", func(ctx context.Context) (struct{}, error) {
		return struct{}{}, running.do(ctx, store)
	})
	if !ended {
		return nil
	}
	r.config.Jobs.Stop(client.ObjectKeyFromObject(cc.Object))
	if m.Running = (task{}); outcome.Err == nil {
		m.done(running, all.InUse, cc.Now)
	}
	return outcome.Err
}

func (c task) do(ctx context.Context, store etcd.Care) error {
	if c.Compact != 0 {
		if err := store.Compact(ctx, c.Compact, c.Force); err != nil {
			return err
		}
	}
	for _, endpoint := range c.Defragment {
		if err := store.Defragment(ctx, endpoint); err != nil {
			return err
		}
	}
	if c.Disarm {
		return store.Disarm(ctx)
	}
	return nil
}
