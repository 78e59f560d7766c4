package tenants

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	"berth.dev/berth/service/internal/poolplan"
)

// recheckRefusal is needed since no watch tells that a quota or a policy has room again.
const recheckRefusal = 10 * time.Second

// EnsureCreated acts only on what the API server lists, since the cache may not show the last pass's work.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	pool := cc.Object
	plan := next(cc, cc.Stock)
	if !plan.Wake.IsZero() {
		cc.RequeueAfter(plan.Wake.Sub(cc.Now))
	}
	if plan.Create == 0 && len(plan.Delete) == 0 {
		return nil
	}
	tenants, err := poolplan.Tenants(ctx, r.config.Objects.Live, pool.Namespace, pool.Name)
	if err != nil {
		return err
	}
	plan = next(cc, poolplan.Sort(pool.Spec.TemplateName, cc.Template, tenants))
	for _, tenant := range plan.Delete {
		cc.Report(r.remove(ctx, tenant))
	}
	for range plan.Create {
		if err := r.config.Objects.Client.Create(ctx, r.desired(pool)); apierrors.IsForbidden(err) {
			cc.RequeueAfter(recheckRefusal)
			return chain.Invalid(v1alpha1.ReasonPoolFull, "the pool's next tenant is refused: %w", err)
		} else if err != nil {
			return microerror.Mask(fmt.Errorf("cannot create a tenant: %w", err))
		}
	}
	return nil
}

// next gives up no ready tenant while none can be made.
func next(cc *controllercontext.Context, stock poolplan.Stock) poolplan.Plan {
	if cc.Template == nil {
		stock.Current, stock.Outdated = slices.Concat(stock.Current, stock.Outdated), nil
	}
	plan := stock.Next(cc.Object, cc.Now)
	if cc.Template == nil {
		plan.Create = 0
	}
	return plan
}

// desired is erased when it is deleted, so that a busy pool does not fill the store.
func (r *Resource) desired(pool *v1alpha1.TenantPool) *v1alpha1.TenantCluster {
	return &v1alpha1.TenantCluster{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pool.Namespace,
			// Five characters, as of a generated name, would repeat within a busy pool's day.
			Name:            pool.Name + "-" + utilrand.String(8),
			Labels:          labels.Merge(r.config.CostLabels.Of(pool), labels.Set{v1alpha1.TenantPoolLabel: pool.Name}),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(pool, v1alpha1.GroupVersion.WithKind("TenantPool"))},
		},
		Spec: v1alpha1.TenantClusterSpec{TemplateName: pool.Spec.TemplateName, DeletionPolicy: v1alpha1.DeletionPolicyPurge},
	}
}

// remove fails with a conflict if the tenant has changed, as it does when it is claimed.
func (r *Resource) remove(ctx context.Context, tenant *v1alpha1.TenantCluster) error {
	err := r.config.Objects.Client.Delete(ctx, tenant, client.Preconditions{UID: &tenant.UID, ResourceVersion: &tenant.ResourceVersion})
	if client.IgnoreNotFound(err) != nil {
		return microerror.Mask(fmt.Errorf("cannot delete tenant %s: %w", tenant.Name, err))
	}
	return nil
}
