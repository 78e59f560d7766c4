package accessroles

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/grant"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/tenantapi"
)

// EnsureCreated sets AccessReady. That stays until the last binding is gone, so a tenant that never had one is asked nothing.
func (r *Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	roles := cc.Accesses.Roles
	if !cc.Connected || len(roles) == 0 && cc.Condition(v1alpha1.ConditionAccessReady).Reason == "" {
		return nil
	}
	set := tenantapi.Set{Name: "access", Builtin: true}
	for _, group := range slices.Sorted(maps.Keys(roles)) {
		if err := set.Add(grant.Bind(group, roles[group], grant.Group(group))); err != nil {
			return err
		}
	}
	switch inside := cc.Converge(r.config.Tenants, set); {
	case !inside.Known:
		if cc.Condition(v1alpha1.ConditionAccessReady).Reason == "" {
			cc.Await(v1alpha1.ConditionAccessReady, "the roles of the TenantAccesses to be bound")
		}
	case inside.Failure != "":
		cc.SetCondition(v1alpha1.ConditionAccessReady, metav1.ConditionFalse, v1alpha1.ReasonApplyFailed, controlloop.Sentence(inside.Failure))
	case len(roles) == 0:
		meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionAccessReady)
	default:
		cc.Done(v1alpha1.ConditionAccessReady, "The role of each TenantAccess is bound.")
	}
	return nil
}

// EnsureDeleted does nothing: the bindings go or stay with the tenant's data, and nobody has their groups.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
