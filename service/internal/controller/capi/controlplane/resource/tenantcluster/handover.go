package tenantcluster

import (
	"context"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
)

// inherited returns a control plane's spec with each setting that it leaves out taken from the tenant that it takes over.
// Maps are filled key by key, and a list that is given stands as it is.
func inherited(given controlplanev1.BerthControlPlaneSpec, tenant v1alpha1.TenantClusterSpec) (spec controlplanev1.BerthControlPlaneSpec, err error) {
	// A stored object may have these two from the API server, so their defaults cannot be told from a field that was left out.
	if given.Replicas != nil && *given.Replicas == 1 && tenant.ControlPlane.Replicas != nil {
		given.Replicas = nil
	}
	if given.Endpoint.Type == v1alpha1.EndpointNodePort && tenant.Endpoint.Type != "" {
		given.Endpoint.Type = ""
	}
	// The fields have the same names, with those of the tenant's controlPlane at the top level.
	merged := map[string]any{}
	for _, layer := range []any{&tenant, &tenant.ControlPlane, &given} {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(layer)
		if err != nil {
			return spec, microerror.Mask(err)
		}
		overlay(merged, fields)
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(merged, &spec)
	return spec, microerror.Mask(err)
}

func overlay(base, top map[string]any) {
	for name, value := range top {
		below, _ := base[name].(map[string]any)
		if fields, ok := value.(map[string]any); ok && below != nil {
			overlay(below, fields)
		} else {
			base[name] = value
		}
	}
}

// takeOver writes the tenant's settings into the control plane before it takes the tenant. So its spec shows all that
// is in force, and from then on removing a field there removes the setting.
func (r *Resource) takeOver(ctx context.Context, cc *controllercontext.Context, cluster *clusterv1.Cluster, live *v1alpha1.TenantCluster) error {
	spec, err := inherited(cc.Object.Spec, *tenantstate.Asked(live))
	if err != nil {
		return err
	}
	if !equality.Semantic.DeepEqual(spec, cc.Object.Spec) {
		if err := provider.PatchSpec(ctx, r.config.Objects.Client, cc.Pass, func(plane *controlplanev1.BerthControlPlane) { plane.Spec = spec }); err != nil {
			return err
		}
	}
	return r.update(ctx, cc, live, desired(cc, spec, cluster, live))
}
