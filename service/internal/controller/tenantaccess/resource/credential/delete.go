package credential

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
	"berth.dev/berth/service/internal/kube/owned"
)

// EnsureDeleted removes the Secret. It looks only in the cache: one that appears there later starts another pass, or goes with its owner.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	cc.Object.Status.KubeconfigSecretName, cc.Object.Status.CredentialID = "", ""
	name := accesskey.Secret(cc.Object)
	secret, err := owned.Cached[corev1.Secret](ctx, r.config.Objects, name.Namespace, name.Name)
	if secret == nil {
		return err
	}
	return r.config.Objects.Delete(ctx, accesskey.Owner(cc.Object), secret)
}
