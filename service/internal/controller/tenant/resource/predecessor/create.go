package predecessor

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/store/tenantrecord"
)

// EnsureCreated names the one that was deleted last. The condition is absent while there is none.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	aside, err := r.config.Records.Aside(ctx, cc.Name())
	if err != nil {
		cc.Report(err)
		return nil
	}
	for _, old := range aside {
		if old.Kept.Cause != v1alpha1.KeptDeleted || old.Kept.Action != "" || old.ID == cc.Object.Status.ID {
			continue
		}
		namespace, err := r.config.Records.NamespaceOf(ctx, cc.Name())
		if cc.Report(err); err == nil {
			cc.SetCondition(v1alpha1.ConditionPredecessorKept, metav1.ConditionTrue, v1alpha1.ReasonKept, message(old, namespace == nil || old.BelongsTo(namespace)))
		}
		return nil
	}
	meta.RemoveStatusCondition(&cc.Object.Status.Conditions, v1alpha1.ConditionPredecessorKept)
	return nil
}

func message(old *tenantrecord.Record, sameNamespace bool) string {
	who, until := "you", ""
	if !sameNamespace {
		who = "the platform's admin"
	}
	if old.Kept.Until != nil {
		until = " until " + old.Kept.Until.UTC().Format(time.RFC3339)
	}
	return fmt.Sprintf("This is not the tenant of the same name that was deleted at %s, and has none of its data. That one is kept%s, "+
		"and %s can bring it back in place of this one with: berth undelete %s -n %s --id %s --replace",
		old.Kept.Since.UTC().Format(time.RFC3339), until, who, old.Name, old.Namespace, old.ID)
}

// EnsureDeleted does nothing: the resource only reports.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
