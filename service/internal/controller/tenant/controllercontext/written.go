package controllercontext

import (
	"context"
	"errors"

	"github.com/giantswarm/microerror"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// WrittenSpec reads the spec as JSON, since only that tells a field which is false or empty from one which is left out to a template.
func (c *Context) WrittenSpec(ctx context.Context, live client.Reader) (map[string]any, error) {
	written := &unstructured.Unstructured{}
	written.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("TenantCluster"))
	if err := live.Get(ctx, c.Name(), written); err != nil {
		return nil, microerror.Mask(err)
	} else if written.GetGeneration() != c.Object.Generation {
		tenants := v1alpha1.GroupVersion.WithResource("tenantclusters").GroupResource()
		return nil, apierrors.NewConflict(tenants, c.Object.Name, errors.New("its spec has just changed"))
	}
	spec, _ := written.Object["spec"].(map[string]any)
	return spec, nil
}
