package create

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
)

// checkTemplate finds a mistake before a tenant exists. Whoever may not read the template hears of one from the API server or the operator.
func checkTemplate(ctx context.Context, cluster *kube.Cluster, spec v1alpha1.TenantClusterSpec) error {
	if spec.TemplateName == "" {
		return nil
	}
	var template v1alpha1.TenantTemplate
	switch err := cluster.Get(ctx, client.ObjectKey{Name: spec.TemplateName}, &template); {
	case apierrors.IsNotFound(err) && !kube.NotServed(err):
		return fmt.Errorf("there is no TenantTemplate %q; list those that you may use with: %s", spec.TemplateName, cluster.Berth("policy", "-n", cluster.Namespace))
	case err == nil && spec.Version == "" && template.Spec.Tenant.Version == "":
		return fmt.Errorf("TenantTemplate %q has no Kubernetes version; add --version", spec.TemplateName)
	}
	return nil
}

// hasWorkers reports whether a tenant's template gives it any.
func hasWorkers(t *v1alpha1.TenantCluster) bool {
	template := tenantstate.Template(t)
	return template != nil && slices.ContainsFunc(template.NodePools, func(pool v1alpha1.TemplateNodePool) bool { return wantsWorkers(pool.NodePoolSpec) })
}

func wantsWorkers(pool v1alpha1.NodePoolSpec) bool { return pool.Replicas == nil || *pool.Replicas > 0 }

// awaitTemplateWorkers waits for each pool first, since only a pool says why it gets no workers.
func (c command) awaitTemplateWorkers(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) error {
	var list v1alpha1.NodePoolList
	if err := cluster.List(ctx, &list, client.InNamespace(t.Namespace), client.HasLabels{v1alpha1.TemplatePoolLabel}); err != nil {
		return cluster.Explain(err)
	}
	var pools []*v1alpha1.NodePool
	for i := range list.Items {
		if pool := &list.Items[i]; pool.Spec.ClusterName == t.Name && pool.Status.TenantID == t.Status.ID && wantsWorkers(pool.Spec) {
			pools = append(pools, pool)
		}
	}
	return c.awaitWorkers(ctx, cluster, t, pools...)
}
