package tenantcluster

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/reconcile/controlloop"
)

// EnsureDeleted deletes the tenant, and holds the pass until it is gone. The Secrets stay until then, for the last drains.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	// The owner reference is gone if the Cluster was deleted without its dependents.
	tenant := &v1alpha1.TenantCluster{ObjectMeta: metav1.ObjectMeta{
		Namespace: cc.Object.Namespace, Name: cmp.Or(cc.Object.Status.TenantName, clusterapi.ClusterName(cc.Object)),
	}}
	if tenant.Name == "" {
		return nil
	}
	// Available is the condition that Cluster API shows, so it says what holds the deletion.
	err := r.remove(ctx, cc, tenant)
	cause := cmp.Or(controlloop.CauseOf(chain.Classify(err)), controlloop.Cause{Reason: v1alpha1.ReasonTerminating, Message: "The tenant is gone."})
	cc.SetCondition(v1alpha1.ConditionAvailable, metav1.ConditionFalse, cause.Reason, cause.Message)
	return err
}

func (r *Resource) remove(ctx context.Context, cc *controllercontext.Context, tenant *v1alpha1.TenantCluster) error {
	if found, err := r.config.Objects.Find(ctx, tenant); !found || !cc.Owner().Controls(tenant) {
		return err
	}
	cc.Object.Status.Phase = v1alpha1.TenantTerminating
	if err := r.config.Objects.Delete(ctx, cc.Owner(), tenant); apierrors.IsForbidden(err) && tenant.Spec.DeletionProtection {
		return chain.Invalid(v1alpha1.ReasonDeletionProtected, "TenantCluster %s is protected; set its spec.deletionProtection to false", tenant.Name)
	} else if err != nil {
		return err
	}
	if tenantstate.Annotated(tenant) {
		return chain.Invalid(chain.ReasonPaused, "TenantCluster %s is paused, which holds its deletion; run berth resume %[1]s", tenant.Name)
	}
	why := ""
	if ready := tenantstate.Condition(tenant, v1alpha1.ConditionReady); ready.Reason == v1alpha1.ReasonTerminating {
		why = ": " + ready.Message
	}
	return chain.Waiting(v1alpha1.ReasonTerminating, "waiting for TenantCluster %s to go%s", tenant.Name, why)
}
