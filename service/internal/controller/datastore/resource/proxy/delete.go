package proxy

import (
	"context"

	"github.com/giantswarm/microerror"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/storekey"
)

// EnsureDeleted keeps up the proxy of a store that is in use, and removes any other. The CA goes with the last store.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	if cc.InUse {
		return r.EnsureCreated(ctx, cc)
	}
	name := r.named(cc.Object.Name)
	err := r.config.Objects.Delete(ctx, storekey.Owner(cc.Object.Name),
		&appsv1.Deployment{ObjectMeta: name}, &policyv1.PodDisruptionBudget{ObjectMeta: name}, &corev1.Service{ObjectMeta: name},
		&networkingv1.NetworkPolicy{ObjectMeta: name}, &corev1.Secret{ObjectMeta: name},
	)
	if err != nil {
		return err
	}
	var stores v1alpha1.DataStoreList
	if err := r.config.Objects.Live.List(ctx, &stores); err != nil || len(stores.Items) > 1 {
		return microerror.Mask(err)
	}
	return r.config.Objects.Delete(ctx, proxyca.Owner, &corev1.Secret{ObjectMeta: r.caSecret()})
}
