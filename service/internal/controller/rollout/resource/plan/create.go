package plan

import (
	"context"

	"github.com/giantswarm/microerror"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/rolloutplan"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/rollout/controllercontext"
)

// EnsureCreated ends the pass with a status write whenever the plan has changed. So the limits hold
// across a restart. A complete rollout takes up no further tenant, until its spec is edited.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if err := r.observe(ctx, cc); err != nil {
		return err
	}
	status := &cc.Object.Status
	if cc.Planned = status.Phase == v1alpha1.RolloutComplete && status.ObservedGeneration == cc.Object.Generation; cc.Planned {
		return nil
	}
	fleet, err := rolloutplan.Survey(ctx, r.config.Objects.Client, cc.Tenants, cc.Now)
	if err != nil {
		return microerror.Mask(err)
	}
	next, err := rolloutplan.Next(cc.Object, fleet)
	if err != nil {
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "%w", err)
	}
	cc.Planned = true
	cc.WakeAt(next.Wake)
	status.Target, status.Retry, status.Wave, status.Tenants = next.Target, cc.Object.Spec.Retry, next.Wave, next.Tenants
	status.Templates = next.Templates
	return cc.WriteStatus(ctx)
}

func (r *Resource) observe(ctx context.Context, cc *controllercontext.Context) error {
	var list v1alpha1.TenantClusterList
	err := r.config.Objects.Client.List(ctx, &list, client.UnsafeDisableDeepCopy)
	cc.Tenants = list.Items
	return microerror.Mask(err)
}
