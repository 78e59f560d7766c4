package tenantrecord

import (
	"context"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/memo"
	"berth.dev/berth/service/internal/store/storekey"
)

// recent has the whole Secrets that were last asked for.
var recent = memo.New[*corev1.Secret](256)

// Condense drops the keys from a tenant's Secret in the cache, where they would be a third of all that a sleeping tenant costs.
// What a list of records needs stays.
func Condense(secret *corev1.Secret) {
	if secret.Labels[owned.ComponentLabel] != Component || secret.Labels[AsideLabel] != "" {
		return
	}
	kept := map[string][]byte{owned.CondensedKey: {1}}
	for _, name := range []string{recordKey, keptKey, storekey.DirectClient + ".crt"} {
		if content, ok := secret.Data[name]; ok {
			kept[name] = content
		}
	}
	secret.Data = kept
}

// WithoutKeys returns Records that read the cache alone. What they return may lack its keys, and then cannot be saved.
func (k Records) WithoutKeys() Records {
	k.withoutKeys = true
	return k
}

// whole returns a Secret with its keys, at least as new as the one given.
func (k Records) whole(ctx context.Context, secret *corev1.Secret) (*corev1.Secret, error) {
	if k.withoutKeys || secret.Data[owned.CondensedKey] == nil {
		return secret, nil
	}
	shared, err := recent.Get(func() (*corev1.Secret, error) {
		live := &corev1.Secret{}
		err := k.Objects.Live.Get(ctx, client.ObjectKeyFromObject(secret), live)
		live.ManagedFields = nil
		return live, err
	}, []byte(secret.UID), []byte(secret.ResourceVersion))
	return shared.DeepCopy(), microerror.Mask(err)
}
