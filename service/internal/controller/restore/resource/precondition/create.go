package precondition

import (
	"context"
	"time"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
)

const (
	// timeToBegin is how long the request for a restore stands. Later, the tenant has writes that nobody agreed to replace.
	timeToBegin = time.Hour
	recheck     = time.Minute
)

// EnsureCreated runs in every pass before the switch. The copy has no deadline, since a stopped tenant takes no writes.
func (*Resource) EnsureCreated(_ context.Context, cc *controllercontext.Context) error {
	step := cc.Object.Status.Step
	switch {
	case step == v1alpha1.RestoreStarting:
		return nil
	case cc.Tenant != nil && tenantstate.Asked(cc.Tenant).DeletionProtection:
		return chain.Invalid(v1alpha1.ReasonDeletionProtected,
			"TenantCluster %s is protected, so its data cannot be replaced; set its spec.deletionProtection to false, and create another TenantRestore", cc.Tenant.Name)
	case step == v1alpha1.RestoreCopying:
		return nil
	}
	left := cc.Object.CreationTimestamp.Add(timeToBegin).Sub(cc.Now)
	if left > 0 {
		cc.RequeueAfter(min(left, recheck))
		return nil
	}
	var last string
	if message := cc.Condition(v1alpha1.ConditionReady).Message; message != "" {
		last = ". Its last report was: " + message
	}
	return chain.Invalid(v1alpha1.ReasonRestoreExpired,
		"the restore had not begun to copy an hour after it was created; create another if it is still wanted%s", last)
}

// EnsureDeleted does nothing: a restore can always be withdrawn.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
