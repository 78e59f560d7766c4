package membership

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/store/storekey"
)

// take makes a move.
func (r *Resource) take(ctx context.Context, cc *controllercontext.Context, v view, s step) error {
	for _, i := range s.Members {
		m := member{StoreMember: v1alpha1.StoreMember{Name: storekey.Member(cc.Object.Name, i)}}
		if i < len(v.Members) {
			m = v.Members[i]
		}
		var err error
		switch s.Action {
		case record:
			err = store(ctx, cc, i, entry(m, s.State), s.Why)
		case remove:
			err = cc.Store.RemoveMember(ctx, leaderOf(cc), m.SeatID)
		case add:
			err = cc.Store.AddLearner(ctx, leaderOf(cc), r.url(cc, i, storekey.PeerPort))
		case promote:
			err = cc.Store.Promote(ctx, leaderOf(cc), m.SeatID)
		case restart:
			err = r.delete(ctx, &corev1.Pod{}, m.Name, m.Pod.UID)
		case discard:
			// A node that is gone would never confirm the pod's end. The member was removed, so it can do no harm if it runs on.
			if err = r.delete(ctx, &corev1.PersistentVolumeClaim{}, storekey.Claim(m.Name), m.Claim.UID); err == nil {
				err = r.delete(ctx, &corev1.Pod{}, m.Name, m.Pod.UID, client.GracePeriodSeconds(0))
			}
		}
		if err != nil {
			return err
		}
		log.FromContext(ctx).Info("changed a member", "member", m.Name, "action", s.Action, "state", s.State, "cause", s.Why)
	}
	return nil
}

// store ends the pass, so that nothing acts on a state that a restart would forget.
func store(ctx context.Context, cc *controllercontext.Context, i int, recorded v1alpha1.StoreMember, why string) error {
	status := &cc.Object.Status
	if i == len(status.Members) {
		status.Members = append(status.Members, recorded)
	}
	status.Members[i] = recorded
	if why != "" {
		cc.Change = controlloop.Cause{Reason: v1alpha1.ReasonReplacingMember, Message: fmt.Sprintf("Member %s is being replaced, since %s.", recorded.Name, why)}
	}
	return cc.WriteStatus(ctx)
}

func (r *Resource) delete(ctx context.Context, object client.Object, name string, uid types.UID, options ...client.DeleteOption) error {
	if uid == "" {
		return nil
	}
	object.SetNamespace(r.config.Namespace)
	object.SetName(name)
	err := r.config.Objects.Client.Delete(ctx, object, append(options, client.Preconditions{UID: &uid})...)
	if client.IgnoreNotFound(err) != nil {
		return microerror.Mask(fmt.Errorf("cannot delete %s/%s: %w", r.config.Namespace, name, err))
	}
	return nil
}
