package binding

import (
	"context"
	"fmt"

	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantclaim/controllercontext"
	"berth.dev/berth/service/internal/kube/policies"
	"berth.dev/berth/service/internal/poolplan"
)

// EnsureCreated fills cc.Tenant, or says why the claim has none.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	claim := cc.Object
	if cc.Tenant == nil && claim.Status.TenantName == "" {
		err = r.bind(ctx, cc)
	} else if cc.Tenant == nil && cc.Condition(v1alpha1.ConditionReady).Reason != v1alpha1.ReasonTenantNotFound {
		// The cache may not show the label yet.
		_, err = r.look(ctx, cc)
	}
	switch {
	case err != nil:
		return err
	case cc.Tenant != nil:
		claim.Status.TenantName = cc.Tenant.Name
	}
	if cc.Tenant == nil || cc.Tenant.DeletionTimestamp != nil {
		claim.Status.KubeconfigSecretName = ""
		return chain.Invalid(v1alpha1.ReasonTenantNotFound, "tenant %s has been deleted, and a claim gets no second one; delete this claim, and make another",
			claim.Status.TenantName)
	}
	return nil
}

// look takes stock past the cache, and fills cc.Tenant from that.
func (r *Resource) look(ctx context.Context, cc *controllercontext.Context) (poolplan.Stock, error) {
	tenants, err := poolplan.Tenants(ctx, r.config.Objects.Live, cc.Object.Namespace, cc.Object.Spec.PoolName)
	stock := cc.Sort(tenants)
	cc.Tenant = stock.Claimed[cc.Object.UID]
	return stock, err
}

// bind asks the API server only once the cache has a tenant to offer. Its answer also shows one that an earlier pass has bound.
func (r *Resource) bind(ctx context.Context, cc *controllercontext.Context) error {
	claim := cc.Object
	if err := refusal(cc); err != nil {
		return err
	}
	claims, err := poolplan.Claims(ctx, r.config.Objects.Client, claim.Namespace, claim.Spec.PoolName)
	if err != nil {
		return err
	} else if cc.Stock.Pick(claim, claims) == nil {
		return shortage(cc)
	}
	stock, err := r.look(ctx, cc)
	if err != nil || cc.Tenant != nil {
		return err
	}
	free := stock.Pick(claim, claims)
	if free == nil {
		return shortage(cc)
	}
	bound := free.DeepCopy()
	bound.Labels = labels.Merge(labels.Merge(free.Labels, r.config.CostLabels.Of(claim)), labels.Set{v1alpha1.TenantClaimLabel: string(claim.UID)})
	bound.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(claim, v1alpha1.GroupVersion.WithKind("TenantClaim"))}
	if err := r.config.Objects.Client.Patch(ctx, bound, client.MergeFromWithOptions(free, client.MergeFromWithOptimisticLock{})); err != nil {
		return microerror.Mask(fmt.Errorf("cannot take tenant %s: %w", free.Name, err))
	}
	cc.Tenant = bound
	return nil
}

func refusal(cc *controllercontext.Context) error {
	claim := cc.Object
	switch {
	case cc.Pool == nil || cc.Pool.DeletionTimestamp != nil:
		return chain.Invalid(v1alpha1.ReasonPoolNotFound, "namespace %s has no TenantPool %s; create it, or claim from another", claim.Namespace, claim.Spec.PoolName)
	case claim.Status.ExpiresAt != nil && !cc.Now.Before(claim.Status.ExpiresAt.Time):
		return chain.Waiting(v1alpha1.ReasonExpired, "its ttl ended before it got a tenant")
	case claim.Spec.TTL != nil:
		return policies.Refuse(cc.Policies.TTL(claim.Spec.TTL))
	default:
		return nil
	}
}

// shortage has no counts in it, or each change of the pool would rewrite each claim that waits.
func shortage(cc *controllercontext.Context) error {
	pool := cc.Pool
	switch stalled := tenantstate.Condition(pool, v1alpha1.ConditionStalled); {
	case tenantstate.Annotated(pool):
		return chain.Waiting(v1alpha1.ReasonPoolEmpty, "TenantPool %s has no tenant ready, and makes none while it is paused", pool.Name)
	case stalled.Status == metav1.ConditionTrue:
		return chain.Waiting(v1alpha1.ReasonPoolEmpty, "TenantPool %s has no tenant ready: %s", pool.Name, stalled.Message)
	case poolplan.Size(pool) == 0:
		return chain.Waiting(v1alpha1.ReasonPoolEmpty, "TenantPool %s is empty, since its size is 0; raise that", pool.Name)
	case cc.Stock.Room(pool) == 0 && len(cc.Stock.Current) == 0:
		return chain.Waiting(v1alpha1.ReasonPoolFull, "TenantPool %s is empty, and has its maxSize of %d tenants; the claim waits for another to end",
			pool.Name, *pool.Spec.MaxSize)
	default:
		return chain.Waiting(v1alpha1.ReasonPoolEmpty, "TenantPool %s is empty; it is starting more tenants, which claims get in the order of their age", pool.Name)
	}
}
