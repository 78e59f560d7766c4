package stock

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantpool/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/poolplan"
)

// EnsureCreated fills the context.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	pool, reader := cc.Object, r.config.Objects.Client
	if cc.Template, err = owned.Cached[v1alpha1.TenantTemplate](ctx, r.config.Objects, "", pool.Spec.TemplateName); err != nil {
		return err
	}
	if cc.Claims, err = poolplan.Claims(ctx, reader, pool.Namespace, pool.Name); err != nil {
		return err
	}
	tenants, err := poolplan.Tenants(ctx, reader, pool.Namespace, pool.Name)
	if err != nil {
		return err
	}
	s, status := poolplan.Sort(pool.Spec.TemplateName, cc.Template, tenants), &pool.Status
	status.Unclaimed, status.Ready = int32(len(s.Current)+len(s.Outdated)), int32(len(s.Ready()))
	status.Claimed, status.Waiting, cc.Stock = int32(len(s.Claimed)), int32(len(s.Waiting(cc.Claims))), s
	cc.Report(shortage(cc))
	return nil
}

func shortage(cc *controllercontext.Context) error {
	pool, s := cc.Object, cc.Stock
	counts := fmt.Sprintf("%d of %d tenants are ready", pool.Status.Ready, poolplan.Size(pool))
	if cc.Template == nil {
		return chain.Invalid(v1alpha1.ReasonTemplateNotFound, "there is no TenantTemplate %s, so no tenant is made; correct spec.templateName, or create it. %s",
			pool.Spec.TemplateName, counts)
	}
	if outdated := len(s.Outdated); outdated > 0 {
		counts += fmt.Sprintf(", and %d of an earlier template are yet to be replaced", outdated)
	}
	for _, t := range s.Current {
		stalled := tenantstate.Condition(t, v1alpha1.ConditionStalled)
		if lack := poolplan.Lack(t); lack != "" && (stalled.Status == metav1.ConditionTrue || t.Status.Phase == v1alpha1.TenantFailed) {
			return chain.Invalid(v1alpha1.ReasonProvisioningFailed, "tenant %s does not become ready: %s %s", t.Name, lack, counts)
		} else if lack != "" {
			return chain.Waiting(v1alpha1.ReasonProvisioning, "%s. Tenant %s is next: %s", counts, t.Name, lack)
		}
	}
	switch {
	case len(s.Current) >= poolplan.Size(pool):
		return nil
	case s.Room(pool) == 0:
		return chain.Waiting(v1alpha1.ReasonPoolFull, "the pool has its maxSize of %d tenants, and makes the next when one has gone. %s", *pool.Spec.MaxSize, counts)
	default:
		return chain.Waiting(v1alpha1.ReasonProvisioning, "%s", counts)
	}
}

// EnsureDeleted does nothing: tenants reads what it deletes past the cache.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
