package costlabels

import (
	"context"
	"maps"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

// EnsureCreated labels the pods themselves and not their templates, so that a change replaces none.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if len(r.config.Keys) == 0 || cc.Object.Status.ID == "" {
		return nil
	}
	ofTenant := []client.ListOption{client.InNamespace(cc.Object.Namespace), client.MatchingLabels{v1alpha1.TenantIDLabel: cc.Object.Status.ID}}
	for _, list := range []client.ObjectList{&corev1.PodList{}, &corev1.PersistentVolumeClaimList{}} {
		err := r.config.Objects.Client.List(ctx, list, ofTenant...)
		if err == nil {
			err = meta.EachListItem(list, func(item runtime.Object) error { return r.label(ctx, cc, item.(client.Object)) })
		}
		cc.Report(microerror.Mask(err))
	}
	return nil
}

func (r *Resource) label(ctx context.Context, cc *controllercontext.Context, object client.Object) error {
	wanted := maps.Clone(object.GetLabels())
	for _, name := range r.config.Keys {
		// The spec's own pod labels win.
		if _, own := cc.Spec.ControlPlane.PodLabels[name]; own && wanted[name] == cc.Spec.ControlPlane.PodLabels[name] {
			continue
		} else if value, has := cc.Object.Labels[name]; has {
			wanted[name] = value
		} else {
			delete(wanted, name)
		}
	}
	if object.GetDeletionTimestamp() != nil || maps.Equal(wanted, object.GetLabels()) {
		return nil
	}
	patch := client.MergeFrom(object.DeepCopyObject().(client.Object))
	object.SetLabels(wanted)
	return client.IgnoreNotFound(r.config.Objects.Client.Patch(ctx, object, patch))
}

// EnsureDeleted does nothing: the labels go with their objects.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
