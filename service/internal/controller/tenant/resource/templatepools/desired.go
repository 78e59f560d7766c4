package templatepools

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
)

// desired has a part of the tenant's ID in its name, since a deleted tenant of the same name may still hold its own pool.
func desired(tenant *v1alpha1.TenantCluster, given v1alpha1.TemplateNodePool) *v1alpha1.NodePool {
	pool := &v1alpha1.NodePool{Spec: given.NodePoolSpec, ObjectMeta: metav1.ObjectMeta{
		Namespace:   tenant.Namespace,
		Name:        fmt.Sprintf("%s-%.5s-%s", naming.Label(tenant.Name, 30), tenant.Status.ID, given.Name),
		Labels:      map[string]string{v1alpha1.TemplatePoolLabel: given.Name},
		Annotations: map[string]string{specAnnotation: naming.Digest(12, given)},
	}}
	pool.Spec.ClusterName = tenant.Name
	return pool
}
