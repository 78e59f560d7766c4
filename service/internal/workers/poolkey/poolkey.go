// Package poolkey derives what belongs to a NodePool, for the controllers that deal with one.
package poolkey

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/workers/hostkey"
)

// Kind is a pool's, as the owner of a claim.
const Kind = "NodePool"

// ID is the label of the pool's Nodes.
func ID(pool *v1alpha1.NodePool) string { return naming.Digest(12, pool.UID) }

// Owner is the pool as its claims name it.
func Owner(pool *v1alpha1.NodePool) v1alpha1.ClaimOwner {
	return v1alpha1.ClaimOwner{Kind: Kind, Name: pool.Name, UID: pool.UID}
}

// Tenant names the pool's TenantCluster.
func Tenant(pool *v1alpha1.NodePool) types.NamespacedName {
	return types.NamespacedName{Namespace: pool.Namespace, Name: strings.ToLower(strings.TrimSpace(pool.Spec.ClusterName))}
}

// Replicas is the number of nodes that the spec asks for.
func Replicas(pool *v1alpha1.NodePool) int {
	if pool.Spec.Replicas == nil {
		return 1
	}
	return int(*pool.Spec.Replicas)
}

// ReleaseTimeout bounds a reset, and a drain for a deletion.
func ReleaseTimeout(pool *v1alpha1.NodePool) time.Duration {
	if chosen := pool.Spec.ReleaseTimeout; chosen != nil {
		return chosen.Duration
	}
	return 10 * time.Minute
}

// DeletionLimit is the longest that the deletion of a pool, or of one of its hosts, waits.
func DeletionLimit(pool *v1alpha1.NodePool) time.Duration {
	return 2*ReleaseTimeout(pool) + time.Minute
}

// Of returns a tenant's pools in order of name.
func Of(ctx context.Context, reader client.Reader, tenant types.NamespacedName) ([]v1alpha1.NodePool, error) {
	var pools v1alpha1.NodePoolList
	if err := reader.List(ctx, &pools, client.InNamespace(tenant.Namespace)); err != nil {
		return nil, microerror.Mask(fmt.Errorf("cannot list the NodePools: %w", err))
	}
	slices.SortFunc(pools.Items, func(a, b v1alpha1.NodePool) int { return cmp.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(pools.Items, func(pool v1alpha1.NodePool) bool { return Tenant(&pool) != tenant }), nil
}

// Serving returns a tenant's pools in order of name, without those that keep their hosts for another tenant of its name.
func Serving(ctx context.Context, reader client.Reader, tenant *v1alpha1.TenantCluster) ([]v1alpha1.NodePool, error) {
	pools, err := Of(ctx, reader, client.ObjectKeyFromObject(tenant))
	return slices.DeleteFunc(pools, func(pool v1alpha1.NodePool) bool {
		return pool.Status.TenantID != "" && pool.Status.TenantID != tenant.Status.ID
	}), err
}

// Unavailable completes "the tenant …" with why its pools must do nothing, or returns "".
func Unavailable(tenant *v1alpha1.TenantCluster) string {
	switch conditions := tenant.Status.Conditions; {
	case tenant.DeletionTimestamp != nil:
		return "is being deleted"
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionPaused):
		return "is paused"
	case tenantstate.Hibernated(tenant):
		return "is hibernated"
	case tenantstate.Sleeping(tenant):
		return "is sleeping"
	case !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady):
		return "is not Ready"
	default:
		return ""
	}
}

// NodeLabels are those of a Node that its kubelet may set itself.
func NodeLabels(pool *v1alpha1.NodePool, host *v1alpha1.Host, claimID string) map[string]string {
	labels := hostkey.NodeLabels(host, claimID)
	if labels[v1alpha1.PoolIDLabel] = ID(pool); RunsNodes(pool) {
		labels[v1alpha1.NodeKindLabel] = NodeKind(pool)
	}
	return labels
}
