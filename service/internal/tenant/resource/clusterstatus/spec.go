package clusterstatus

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
	"berth.dev/berth/service/internal/tenant/validation"
)

// recheckReferences stands in for a watch: users' Secrets and ConfigMaps are not cached.
const recheckReferences = 10 * time.Second

// acceptSpec fills cc.Spec. A tenant that has been Ready runs on by its last valid spec.
func (r *Resource) acceptSpec(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	last := lastAccepted(status)

	spec, err := validation.Accept(&cc.Object.Spec)
	changed := !equality.Semantic.DeepEqual(spec, last)
	if err == nil {
		err = validation.Change(spec, past(cc))
	}
	if err == nil && changed {
		err = r.checkReferences(ctx, cc, spec)
	}
	if err != nil {
		if last == nil || !cc.History().Created() {
			return err
		}
		cc.Report(fmt.Errorf("%w. The tenant runs on by its last valid spec", err))
		cc.Spec = last
		return nil
	}

	if changed {
		raw, err := json.Marshal(spec)
		if err != nil {
			return microerror.Mask(err)
		}
		status.AcceptedSpec = &runtime.RawExtension{Raw: raw}
	}
	cc.Spec = spec

	refresh := cc.Object.Annotations[v1alpha1.RefreshComponentsAnnotation]
	// Taking back a target that never ran must not restart the pods that still serve.
	moving := last == nil || last.Version != spec.Version && spec.Version != status.Version
	if moving || !cc.History().Created() || refresh != "" && refresh != status.Components.Refresh {
		status.Components = v1alpha1.Components{Revision: key.Revision, ImageRegistry: r.config.ImageRegistry, Refresh: refresh}
	}
	return nil
}

// lastAccepted validates again, since a status is not to be trusted more than a spec.
func lastAccepted(status *v1alpha1.TenantClusterStatus) *v1alpha1.TenantClusterSpec {
	var stored v1alpha1.TenantClusterSpec
	if status.AcceptedSpec == nil || json.Unmarshal(status.AcceptedSpec.Raw, &stored) != nil {
		return nil
	}
	spec, _ := validation.Accept(&stored)
	return spec
}

func past(cc *controllercontext.Context) validation.Past {
	status, ring := cc.Object.Status, cc.Keyring
	if ring == nil {
		return validation.Past{DataStore: status.DataStore.Name, Running: status.Version, Highest: status.Version}
	}
	return validation.Past{DataStore: ring.DataStore, Network: &ring.Network, Running: cmp.Or(status.Version, ring.Version), Highest: ring.Version}
}

// checkReferences refuses a volume that is missing, for which a pod would wait with no word in its status.
func (r *Resource) checkReferences(ctx context.Context, cc *controllercontext.Context, spec *v1alpha1.TenantClusterSpec) error {
	for _, component := range validation.Components(&spec.ControlPlane) {
		for i, volume := range component.ExtraVolumes {
			kind, name := "Secret", volume.SecretName
			if name == "" {
				kind, name = "ConfigMap", volume.ConfigMapName
			}
			object := &metav1.PartialObjectMetadata{}
			object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
			err := r.config.Objects.Live.Get(ctx, client.ObjectKey{Namespace: cc.Object.Namespace, Name: name}, object)
			if apierrors.IsNotFound(err) {
				cc.RequeueAfter(recheckReferences)
				return validation.Refuse(fmt.Sprintf("%s.extraVolumes[%d]", component.Field, i),
					"%s %s/%s does not exist; create it, or remove the volume", kind, cc.Object.Namespace, name)
			} else if err != nil {
				return chain.Transient(chain.ReasonReconcileError, "cannot read %s %s: %w", kind, name, err)
			}
		}
	}
	return nil
}
