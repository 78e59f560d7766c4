package credential

import (
	"cmp"
	"context"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/credentials/accesskey"
	"berth.dev/berth/service/internal/credentials/pki"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/policies"
)

// recheckCount is needed since the end of another access starts no pass.
const recheckCount = 30 * time.Second

// EnsureCreated fills cc.Issued. It keeps a credential through a change of the tenant's address, or of a policy.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	access, status := cc.Object, &cc.Object.Status
	if access.Spec.TTL == nil && status.ExpiresAt == nil {
		set, err := policies.Of(ctx, r.config.Objects, access.Namespace)
		if err != nil {
			return err
		}
		status.ExpiresAt = new(metav1.NewTime(access.CreationTimestamp.Add(set.Shortest(&metav1.Duration{Duration: accesskey.DefaultTTL}).Duration)))
	}
	end := accesskey.End(access)
	if status.ExpiresAt = new(metav1.NewTime(end)); cc.Now.Before(end) {
		cc.RequeueAfter(end.Sub(cc.Now))
	}
	if err := unavailable(cc); err != nil {
		return cmp.Or(r.EnsureDeleted(ctx, cc), err)
	}
	// This may pass, so a credential that exists stays.
	if cc.Record == nil || cc.Tenant.Status.Endpoint.Host == "" {
		return chain.Waiting(v1alpha1.ReasonTenantUnavailable, "waiting for tenant %s to have keys and an address", cc.Tenant.Name)
	}
	issued, err := accesskey.Issued(ctx, r.config.Objects.Client, access, cc.Record)
	if issued == nil && err == nil {
		// The cache may not show one that was just issued, and a second would end it.
		issued, err = accesskey.Issued(ctx, r.config.Objects.Live, access, cc.Record)
	}
	if issued == nil && err == nil {
		issued, err = r.issue(ctx, cc)
	}
	if err != nil {
		return err
	}
	tenant := client.ObjectKeyFromObject(cc.Tenant)
	issued[v1alpha1.KubeconfigKey], err = cc.Record.Keyring().KubeconfigOf(access.Name+"@", issued.Pair(accesskey.Client), tenant, cc.Tenant.Status.Endpoint)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: accesskey.Secret(access), Data: issued}
	secret.Labels = map[string]string{v1alpha1.TenantIDLabel: cc.Record.ID}
	if err := owned.Apply(ctx, r.config.Objects, accesskey.Owner(access), secret); err != nil {
		return err
	}
	if cc.Issued, status.KubeconfigSecretName = issued, secret.Name; status.CredentialID != accesskey.CredentialID(issued) {
		status.CredentialID = ""
	}
	return nil
}

// unavailable says why there is to be no credential.
func unavailable(cc *controllercontext.Context) error {
	switch name, end := cc.Object.Spec.ClusterName, accesskey.End(cc.Object); {
	case !cc.Now.Before(end):
		return chain.Waiting(v1alpha1.ReasonExpired, "its ttl ended at %s; for further access, delete it and make another", end.UTC().Format(time.RFC3339))
	case cc.Tenant == nil || cc.Tenant.DeletionTimestamp != nil:
		return chain.Invalid(v1alpha1.ReasonTenantNotFound, "namespace %s has no TenantCluster %s; create it, or make a TenantAccess for another",
			cc.Object.Namespace, name)
	case tenantstate.Unclaimed(cc.Tenant):
		return chain.Invalid(v1alpha1.ReasonValidationFailed, "tenant %s waits in its pool, and nobody may use it before its claim; see berth claim", name)
	case cc.Tenant.Status.Components.AdoptedInputs != "":
		return chain.Invalid(v1alpha1.ReasonValidationFailed,
			"tenant %s has the pods of Berth 0.2.0, which accept no such credential; give its annotation %s a new value",
			name, v1alpha1.RefreshComponentsAnnotation)
	default:
		return nil
	}
}

func (r *Resource) issue(ctx context.Context, cc *controllercontext.Context) (pki.Bundle, error) {
	access := cc.Object
	if access.Status.KubeconfigSecretName == "" {
		if err := r.admit(ctx, cc); err != nil {
			return nil, err
		}
	}
	leaf := pki.Leaf{CommonName: string(access.Spec.User), Groups: []string{accesskey.Group(access)}, Client: true}
	for _, group := range access.Spec.Groups {
		leaf.Groups = append(leaf.Groups, string(group))
	}
	pair, ca, err := pki.IssueAlone(accesskey.CAPrefix(access)+utilrand.String(5), leaf, cc.Now, accesskey.End(access))
	issued := pki.Bundle{accesskey.CA: ca, accesskey.Epoch: []byte(accesskey.EpochOf(cc.Record))}
	issued.Put(accesskey.Client, pair)
	return issued, err
}

func (r *Resource) admit(ctx context.Context, cc *controllercontext.Context) error {
	set, err := policies.Of(ctx, r.config.Objects, cc.Object.Namespace)
	if err = cmp.Or(err, policies.Refuse(set.Access(&cc.Object.Spec))); err != nil {
		return err
	}
	var others corev1.SecretList
	if err := r.config.Objects.Client.List(ctx, &others, client.InNamespace(cc.Object.Namespace), client.UnsafeDisableDeepCopy,
		client.MatchingLabels{v1alpha1.TenantIDLabel: cc.Record.ID}, client.HasLabels{v1alpha1.AccessIDLabel}); err != nil {
		return microerror.Mask(err)
	} else if len(others.Items) >= accesskey.MaxPerTenant {
		cc.RequeueAfter(recheckCount)
		return chain.Invalid(v1alpha1.ReasonTooManyAccesses, "tenant %s has %d credentials, which is the most; delete a TenantAccess, or use OIDC",
			cc.Tenant.Name, accesskey.MaxPerTenant)
	}
	return nil
}
