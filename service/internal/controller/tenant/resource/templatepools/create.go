package templatepools

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// specAnnotation digests what Berth last wrote of a pool. Until the template changes that, a user's edit stands.
const specAnnotation = "berth.dev/template-spec"

// EnsureCreated fills cc.TemplatePool. A tenant that no longer has a template keeps its pools.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	template := tenantstate.Template(cc.Object)
	if template == nil || cc.SpecRefused || cc.Object.Status.ID == "" {
		return nil
	}
	left := map[string]*v1alpha1.NodePool{}
	for i := range cc.Pools {
		if pool := &cc.Pools[i]; pool.Labels[v1alpha1.TemplatePoolLabel] != "" {
			left[pool.Name] = pool
		}
	}
	mayGoBack := cc.Object.Status.Template.Previous != nil
	for _, given := range template.NodePools {
		wanted := desired(cc.Object, given)
		live := left[wanted.Name]
		delete(left, wanted.Name)
		if cc.Report(r.ensure(ctx, wanted, live)); mayGoBack {
			cc.TemplatePool = cmp.Or(cc.TemplatePool, progress(cc, wanted, live))
		}
	}
	// A pool that the new revision drops stays until a rollout can no longer take that back.
	if mayGoBack {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if pool := left[name]; pool.DeletionTimestamp == nil {
			cc.Report(microerror.Mask(client.IgnoreNotFound(r.config.Objects.Client.Delete(ctx, pool, client.Preconditions{UID: &pool.UID}))))
		}
	}
	return nil
}

func (r *Resource) ensure(ctx context.Context, wanted, live *v1alpha1.NodePool) (err error) {
	switch {
	case live == nil:
		// The cache may not show one that was just made.
		err = client.IgnoreAlreadyExists(r.config.Objects.Client.Create(ctx, wanted))
	case live.DeletionTimestamp == nil && !current(wanted, live):
		next := live.DeepCopy()
		next.Spec, next.Annotations = wanted.Spec, labels.Merge(live.Annotations, wanted.Annotations)
		err = r.config.Objects.Client.Patch(ctx, next, client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{}))
	}
	if apierrors.IsInvalid(err) {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "the template's node pool %s is refused: %w", wanted.Labels[v1alpha1.TemplatePoolLabel], err)
	}
	return microerror.Mask(err)
}

func current(wanted, live *v1alpha1.NodePool) bool {
	return live != nil && live.Annotations[specAnnotation] == wanted.Annotations[specAnnotation]
}

// progress says why a pool is not yet as the template has it. One that stalls fails the tenant in its rollout.
func progress(cc *controllercontext.Context, wanted, live *v1alpha1.NodePool) controlloop.Cause {
	message := "NodePool " + wanted.Name + " has yet to follow the template."
	if current(wanted, live) && live.Status.ObservedGeneration == live.Generation {
		ready := tenantstate.Condition(live, v1alpha1.ConditionReady)
		if stalled := tenantstate.Condition(live, v1alpha1.ConditionStalled); stalled.Status == metav1.ConditionTrue {
			cc.Report(chain.Invalid(stalled.Reason, "NodePool %s is stalled: %s", live.Name, stalled.Message))
		} else if ready.Status == metav1.ConditionTrue && tenantstate.Condition(live, v1alpha1.ConditionReconciling).Status != metav1.ConditionTrue {
			return controlloop.Cause{}
		}
		message += " " + ready.Message
	}
	return controlloop.Cause{Reason: v1alpha1.ReasonWaitingForPools, Message: message}
}

// EnsureDeleted does nothing: like any pools, they wait for an undeletion, or drain deletes them.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
