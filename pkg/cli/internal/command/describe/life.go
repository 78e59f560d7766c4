package describe

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// life returns the summary's rows on a tenant's template, pool, claim and end, for those that it has.
func (p page) life(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) (rows [][]string) {
	if t.Spec.TemplateName != "" {
		rows = append(rows, []string{"Template:", template(ctx, cluster, t)})
	}
	if tenantstate.Pooled(t) {
		rows = append(rows, []string{"Pool:", t.Labels[v1alpha1.TenantPoolLabel]}, []string{"Claim:", tenant.Claim(t)})
	}
	if end := p.end(ctx, cluster, t); end != "" {
		rows = append(rows, []string{"Expires:", end})
	}
	return rows
}

func (p page) end(ctx context.Context, cluster *kube.Cluster, t *v1alpha1.TenantCluster) string {
	if name := tenant.Claim(t); name != "" {
		var claim v1alpha1.TenantClaim
		if cluster.Get(ctx, client.ObjectKey{Namespace: t.Namespace, Name: name}, &claim) != nil || !metav1.IsControlledBy(t, &claim) {
			return "with its claim"
		}
		return "with its claim, " + cmp.Or(p.date(claim.Status.ExpiresAt), "which has no end")
	}
	if t.Status.ExpiresAt != nil && tenantstate.Asked(t).DeletionProtection {
		return "not while it is protected; otherwise at " + p.date(t.Status.ExpiresAt)
	}
	return p.date(t.Status.ExpiresAt)
}
