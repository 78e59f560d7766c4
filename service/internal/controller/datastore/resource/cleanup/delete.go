package cleanup

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/datastore/controllercontext"
	"berth.dev/berth/service/internal/store/storekey"
)

// EnsureDeleted waits for the claims to go, so that a new store of the same name starts on new volumes.
// It leaves an external store, and the user's Secret for it, as they are.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	if cc.InUse || cc.Managed() == nil {
		return nil
	}
	store, namespace := cc.Object.Name, r.config.Namespace
	var claims corev1.PersistentVolumeClaimList
	if err := r.config.Objects.Live.List(ctx, &claims, client.InNamespace(namespace), client.MatchingLabels(storekey.Selector(store))); err != nil {
		return microerror.Mask(err)
	}
	for i := range claims.Items {
		if err := r.config.Objects.Delete(ctx, storekey.Owner(store), &claims.Items[i]); err != nil {
			return err
		}
	}
	if len(claims.Items) > 0 {
		return chain.Waiting(v1alpha1.ReasonTerminating, "waiting for claim %s/%s to be released", namespace, claims.Items[0].Name)
	}
	return r.config.Objects.Delete(ctx, storekey.Owner(store),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: storekey.MemberSecret(store)}},
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: storekey.CASecret(store)}},
	)
}

// EnsureCreated does nothing: a store's objects do not come and go with its spec.
func (*Resource) EnsureCreated(context.Context, *controllercontext.Context) error { return nil }
