package keptversion

import (
	"context"

	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureCreated ends the pass when it sets the annotation, so that no step sees the older version.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if cc.Record == nil || cc.Record.Kept == nil || cc.Record.Kept.Action != "" || tenantstate.ControlPlane(cc.Object) != "" {
		return nil
	}
	raised := tenantstate.Minimum(&metav1.ObjectMeta{Annotations: cc.Record.Kept.Annotations})
	if kubeversion.Compare(raised, tenantstate.Target(cc.Object)) <= 0 {
		return nil
	}
	cc.CancelReconciliation()
	annotated := cc.Object.DeepCopy()
	metav1.SetMetaDataAnnotation(&annotated.ObjectMeta, v1alpha1.MinimumVersionAnnotation, raised)
	return microerror.Mask(r.config.Objects.Client.Patch(ctx, annotated, client.MergeFrom(cc.Object)))
}

// EnsureDeleted does nothing: cleanup keeps the annotation with the data.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
