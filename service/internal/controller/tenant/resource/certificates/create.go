package certificates

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/credentials/keyring"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/placement"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// renewalCheck bounds the wait for a renewal, in case the clock is set.
const renewalCheck = time.Hour

// EnsureCreated stores keys in the keyring before it copies them anywhere.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	defer func() { cc.KeysReady = cc.Holds(v1alpha1.ConditionCertificatesReady) }()
	if cc.Store == nil || cc.Record == nil && !cc.StoreReady {
		// Nothing is renewed without the store, so what held stands only until the first certificate ends.
		if end := cc.Object.Status.Certificates.ExpiresAt; !cc.Holds(v1alpha1.ConditionCertificatesReady) || end != nil && !cc.Now.Before(end.Time) {
			cc.Await(v1alpha1.ConditionCertificatesReady, "the store")
		}
		return nil
	}
	// A tenant that has keys runs on its copy of the user's, whatever becomes of their Secrets.
	own, badCA := r.readOwnCA(ctx, cc)
	signing, badKey := r.readOwnKey(ctx, cc)
	unusable := cmp.Or(badCA, badKey)
	if cc.Record == nil && unusable != nil {
		cc.Failed(v1alpha1.ConditionCertificatesReady, unusable)
		return nil
	} else if cc.Record != nil {
		unusable = cmp.Or(unusable, own.follow(cc, cc.Record), followOwnKey(cc, signing))
	}
	if err := r.ensure(ctx, cc, own, signing); err != nil {
		cc.Failed(v1alpha1.ConditionCertificatesReady, err)
		return nil
	}
	recordTerm(cc)
	if err := checkLeaves(cc); err != nil {
		cc.Failed(v1alpha1.ConditionCertificatesReady, err)
		return nil
	}
	if unusable != nil && cc.History().Started() {
		cc.Failed(v1alpha1.ConditionCertificatesReady, fmt.Errorf("%w. The tenant runs on with the keys that it had", unusable))
		return nil
	}
	// A restored or retained tenant may start before its Secret is back.
	cc.Report(unusable)
	cc.Done(v1alpha1.ConditionCertificatesReady, "The keys are stored, and every certificate is current.")
	return nil
}

// recordTerm puts the ends of the certificates in the status, and asks for a pass when the first is due.
func recordTerm(cc *controllercontext.Context) {
	keys, status := cc.Record.Keys, &cc.Object.Status.Certificates
	_, first := keys.Pair(key.CA).Term()
	status.CAExpiresAt = new(metav1.NewTime(first))
	cc.RequeueAfter(renewalCheck)
	for _, l := range leaves(cc, cc.Record) {
		renew, end := keys.Pair(l.name).Term()
		if end.Before(first) {
			first = end
		}
		// The pass's clock runs in whole seconds.
		if renew.After(cc.Now) {
			cc.RequeueAfter(renew.Sub(cc.Now) + time.Second)
		}
	}
	status.ExpiresAt = new(metav1.NewTime(first))
}

func (r *Resource) ensure(ctx context.Context, cc *controllercontext.Context, own *ownCA, signing *pki.SigningKey) error {
	record := cc.Record
	// Until the save below has worked, later resources must not use keys that may be lost.
	cc.Record = nil
	if record == nil {
		var err error
		if record, err = r.newKeyring(ctx, cc, signing); err != nil {
			return err
		}
		if own != nil {
			record.Keys.Put(key.CA, own.pair)
		}
	}
	keepIssuers(cc, record.Keys, own)
	record.KMS = record.KMS || cc.Spec.Encryption.KMSSocket != "" && !cc.Stopped()
	record.Version = cc.Workload.Highest(record.Version)
	if err := migrate(record, cc.Now); err != nil {
		return err
	}
	record.Rotation.UnverifiedKubelets = unverifiedKubelets(cc, record.Rotation.UnverifiedKubelets)
	if err := renewLeaves(record, leaves(cc, record), cc.ProxyCA.CA, cc.Now); err != nil {
		return r.keysMissing(cc, "is damaged ("+err.Error()+")")
	}
	if err := r.config.Records.Save(ctx, record); err != nil {
		return err
	}
	cc.Record = record

	files, err := podFiles(record, cc.ProxyCA.PEM, cc.Spec.Encryption.KMSSocket)
	if err != nil {
		return err
	}
	digest := naming.Digest(26, files)
	// An API server reads this file again by itself, so a TenantAccess replaces no pod.
	files[key.ClientCAsFile] = slices.Concat(files[key.ClientCAsFile], cc.Accesses.CAs)
	maps.Copy(files, directFiles(cc))
	if err := owned.Apply(ctx, r.config.Objects, key.Owner(cc.Object), &corev1.Secret{ObjectMeta: key.PodSecret(cc.Object), Data: files}); err != nil {
		return err
	}
	cc.FilesDigest = digest
	return nil
}

// newKeyring refuses a tenant that has data: new keys could not read its Secrets, and would lock out its nodes.
func (r *Resource) newKeyring(ctx context.Context, cc *controllercontext.Context, signing *pki.SigningKey) (*tenantrecord.Record, error) {
	status := cc.Object.Status
	hasData, err := cc.Store.HasData(ctx, status.ID)
	if err != nil {
		return nil, err
	}
	if hasData || cc.History().Started() {
		return nil, r.keysMissing(cc, "does not exist, and the tenant has data")
	}
	keys, err := keyring.NewKeys(status.ID, signing, cc.Now)
	asked := cc.Spec.Certificates.Rotation
	return &tenantrecord.Record{Keys: keys, Description: tenantrecord.Description{
		Namespace: cc.Object.Namespace,
		Name:      cc.Object.Name,
		ID:        status.ID,
		Data:      placement.Data{DataStore: status.DataStore.Name, Prefix: status.DataStore.Prefix, Network: cc.Spec.Network},
		// New keys need no rotation, whatever number the spec starts with.
		Rotation: v1alpha1.RotationStatus{
			CA:             v1alpha1.KeyRotation{Completed: asked.CA},
			ServiceAccount: v1alpha1.KeyRotation{Completed: asked.ServiceAccount},
			Encryption:     v1alpha1.KeyRotation{Completed: asked.Encryption},
			FrontProxy:     v1alpha1.KeyRotation{Completed: asked.FrontProxy},
			Tunnel:         v1alpha1.KeyRotation{Completed: asked.Tunnel},
			StoreUser:      v1alpha1.KeyRotation{Completed: asked.StoreUser},
			Kubeconfigs:    v1alpha1.KeyRotation{Completed: asked.Kubeconfigs},
		},
	}}, err
}

func (r *Resource) keysMissing(cc *controllercontext.Context, how string) error {
	secret := r.config.Records.Secret(cc.Name())
	return chain.Invalid(v1alpha1.ReasonKeysMissing,
		"Secret %s/%s, the master copy of the keys, %s; restore it from a backup, or delete the tenant with berth delete --purge to erase its data",
		secret.Namespace, secret.Name, how)
}

// EnsureDeleted does nothing: cleanup removes the keys, after the data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
