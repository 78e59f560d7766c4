package secrets

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
	"berth.dev/berth/service/internal/kube/owned"
)

// EnsureCreated makes both Secrets from the tenant's keyring, so they follow each renewal and rotation.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	name := cc.Tenant.Name
	return provider.Settle(cc.Pass, v1alpha1.ConditionSecretsReady, "Secrets "+name+"-kubeconfig and "+name+"-ca are published.", r.publish(ctx, cc))
}

func (r *Resource) publish(ctx context.Context, cc *controllercontext.Context) error {
	record, err := r.config.Records.Get(ctx, client.ObjectKeyFromObject(cc.Tenant))
	if err != nil {
		return err
	} else if record == nil || cc.Tenant.Status.KubeconfigSecretName == "" {
		return chain.Waiting(v1alpha1.ReasonProvisioning, "waiting for the keys and the address of TenantCluster %s", cc.Tenant.Name)
	}
	secrets, err := desired(cc.Tenant, record)
	for i := 0; err == nil && i < len(secrets); i++ {
		err = owned.Apply(ctx, r.config.Objects, cc.Owner(), secrets[i])
	}
	return err
}
