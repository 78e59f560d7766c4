package observe

import (
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenantaccess/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
)

// EnsureCreated fills the context.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) (err error) {
	objects := r.config.Records.Objects
	if cc.Tenant, err = owned.Cached[v1alpha1.TenantCluster](ctx, objects, cc.Object.Namespace, cc.Object.Spec.ClusterName); cc.Tenant == nil {
		return err
	}
	record, err := r.config.Records.Get(ctx, client.ObjectKeyFromObject(cc.Tenant))
	// The tenant's own status says what is wrong with a keyring that does not open.
	if fault := chain.Classify(err); fault != nil && fault.Class == chain.ClassTransient {
		return err
	} else if record == nil || record.ID != cc.Tenant.Status.ID {
		return nil
	}
	var pods corev1.PodList
	err = objects.Client.List(ctx, &pods, client.InNamespace(cc.Tenant.Namespace), client.MatchingLabels(podspec.ControlPlaneOf(record.ID)))
	cc.Record, cc.Pods = record, slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return podhealth.Finished(&pod) || pod.Status.PodIP == "" })
	return microerror.Mask(err)
}

// EnsureDeleted does the same.
func (r *Resource) EnsureDeleted(ctx context.Context, cc *controllercontext.Context) error {
	return r.EnsureCreated(ctx, cc)
}
