package get

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

// claimEnds holds when claims end, by their UIDs.
type claimEnds map[types.UID]*metav1.Time

// load reads the claims of some tenants, in one request at most. The tenants are worth listing even if that fails.
func (ends claimEnds) load(ctx context.Context, cluster *kube.Cluster, changes []kube.Change) {
	claimed := slices.DeleteFunc(slices.Clone(changes), func(change kube.Change) bool { return tenant.Claim(change.Object) == "" })
	if len(claimed) == 0 {
		return
	}
	query := kube.Query{Kind: kube.ClaimKind, Namespace: claimed[0].Object.GetNamespace()}
	if len(claimed) == 1 {
		query.Name = tenant.Claim(claimed[0].Object)
	} else if slices.ContainsFunc(claimed, func(change kube.Change) bool { return change.Object.GetNamespace() != query.Namespace }) {
		query.Namespace = ""
	}
	list, err := cluster.Find(ctx, query)
	if err != nil {
		return
	}
	clear(ends)
	for i := range list.Items {
		if claim, err := kube.Decode[v1alpha1.TenantClaim](&list.Items[i]); err == nil {
			ends[claim.UID] = claim.Status.ExpiresAt
		}
	}
}

// of returns when a tenant is deleted, or "" if it has no end.
func (ends claimEnds) of(t *v1alpha1.TenantCluster) string {
	end := t.Status.ExpiresAt
	if tenant.Claim(t) != "" {
		end = ends[metav1.GetControllerOf(t).UID]
	}
	switch {
	case end == nil:
		return ""
	case tenantstate.Asked(t).DeletionProtection:
		return "<protected>"
	}
	return terminal.Time(end.Time)
}
