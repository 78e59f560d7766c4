package certificates

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/keyring"
	"berth.dev/berth/service/internal/naming"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
)

// renewalCheck is small beside the last third of a leaf's life.
const renewalCheck = time.Hour

// EnsureCreated stores keys in the keyring before it copies them anywhere.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Store == nil || cc.Keyring == nil && !cc.Holds(v1alpha1.ConditionDataStoreReady) {
		if !cc.Holds(v1alpha1.ConditionCertificatesReady) {
			cc.Await(v1alpha1.ConditionCertificatesReady, "the store")
		}
		return nil
	}
	if err := r.ensure(ctx, cc); err != nil {
		cc.Failed(v1alpha1.ConditionCertificatesReady, err)
		return nil
	}
	cc.Done(v1alpha1.ConditionCertificatesReady, "The keys are stored, and every certificate is current.")
	cc.RequeueAfter(renewalCheck)
	return nil
}

func (r *Resource) ensure(ctx context.Context, cc *controllercontext.Context) error {
	ring := cc.Keyring
	// Until the save below has worked, later resources must not use keys that may be lost.
	cc.Keyring = nil
	if ring == nil {
		var err error
		if ring, err = r.newKeyring(ctx, cc); err != nil {
			return err
		}
	}
	ring.Version = cc.Workload.Highest(ring.Version)
	access := cc.Store.Access()
	if err := renewLeaves(ring.Keys, leaves(cc), access.ClientCA, cc.Now); err != nil {
		return r.keysMissing(cc, "is damaged ("+err.Error()+")")
	}
	if err := r.config.Keyrings.Save(ctx, ring); err != nil {
		return err
	}
	cc.Keyring = ring

	files, err := podFiles(ring.Keys, access.ServerCA)
	if err != nil {
		return err
	}
	if err := owned.Apply(ctx, r.config.Objects, key.Owner(cc.Object), &corev1.Secret{ObjectMeta: key.PodSecret(cc.Object), Data: files}); err != nil {
		return err
	}
	cc.FilesDigest = naming.Digest(26, files)
	return nil
}

// newKeyring refuses a tenant that has data: new keys could not read its Secrets, and would lock out its nodes.
func (r *Resource) newKeyring(ctx context.Context, cc *controllercontext.Context) (*keyring.Keyring, error) {
	status := cc.Object.Status
	hasData, err := cc.Store.HasData(ctx, status.ID)
	if err != nil {
		return nil, err
	}
	if hasData || cc.History().Created() {
		return nil, r.keysMissing(cc, "does not exist, and the tenant has data")
	}
	keys, err := newKeys(status.ID, cc.Now)
	return &keyring.Keyring{Keys: keys, Record: keyring.Record{
		Namespace: cc.Object.Namespace,
		Name:      cc.Object.Name,
		ID:        status.ID,
		DataStore: status.DataStore.Name,
		Prefix:    status.DataStore.Prefix,
		Network:   cc.Spec.Network,
	}}, err
}

func (r *Resource) keysMissing(cc *controllercontext.Context, how string) error {
	secret := r.config.Keyrings.Secret(cc.Name())
	return chain.Invalid(v1alpha1.ReasonKeysMissing,
		"Secret %s/%s, the master copy of the keys, %s; restore it from a backup, or delete the tenant with deletionPolicy Delete to erase its data",
		secret.Namespace, secret.Name, how)
}
