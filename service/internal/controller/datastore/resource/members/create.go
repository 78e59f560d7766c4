package members

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"

	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/store/storekey"
)

// EnsureCreated observes the members even when it cannot apply their objects.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Managed() == nil {
		return nil
	}
	live := &appsv1.StatefulSet{ObjectMeta: r.named(storekey.Name(cc.Object.Name))}
	if _, err := r.config.Objects.Find(ctx, live); err != nil {
		return err
	}
	if err := r.enrol(ctx, cc, live); err != nil {
		return err
	}
	cc.Report(r.apply(ctx, cc, live))
	return r.observe(ctx, cc)
}

func (r *Resource) apply(ctx context.Context, cc *controllercontext.Context, live *appsv1.StatefulSet) error {
	store := cc.Object.Name
	objects, owner := r.config.Objects, storekey.Owner(store)
	for _, service := range r.services(store) {
		if err := owned.Apply(ctx, objects, owner, service); err != nil {
			return err
		}
	}
	if err := owned.Apply(ctx, objects, owner, r.networkPolicy(store, cc.Object.Status.DirectTenants > 0)); err != nil {
		return err
	}
	strict, err := r.strictSpread(ctx, cc, live)
	if err != nil {
		return err
	}

	// The API server refuses any change to a claim template, even to what it filled in itself.
	keepClaims := func(next, live *appsv1.StatefulSet) {
		if live != nil {
			next.Spec.VolumeClaimTemplates = live.Spec.VolumeClaimTemplates
		}
	}
	desired := r.statefulSet(cc, cc.HasServed() || wasFounded(live), strict)
	if err := owned.Apply(ctx, objects, owner, desired, keepClaims); err != nil {
		return err
	}
	stamp := storekey.StampOf(desired.Spec.Template.Annotations)
	if storekey.StampOf(live.Spec.Template.Annotations) == stamp && live.Status.ObservedGeneration >= live.Generation {
		cc.Template = stamp
	}
	if len(cc.Object.Status.Members) == 1 {
		return nil
	}
	return owned.Apply(ctx, objects, owner, podspec.DisruptionBudget(r.named(storekey.Name(store)), storekey.Selector(store)))
}
