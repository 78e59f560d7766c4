// Package poolplan decides, as pure functions, which tenants a TenantPool makes and deletes, and which one a TenantClaim gets.
package poolplan

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Tenants lists those that a pool of a name has made. Those of a cache must not be changed.
func Tenants(ctx context.Context, reader client.Reader, namespace, pool string) ([]v1alpha1.TenantCluster, error) {
	var list v1alpha1.TenantClusterList
	err := reader.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabels{v1alpha1.TenantPoolLabel: pool}, client.UnsafeDisableDeepCopy)
	return list.Items, microerror.Mask(err)
}

// Claims lists those that name a pool, the oldest first. Those of a cache must not be changed.
func Claims(ctx context.Context, reader client.Reader, namespace, pool string) ([]v1alpha1.TenantClaim, error) {
	var list v1alpha1.TenantClaimList
	err := reader.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	claims := slices.DeleteFunc(list.Items, func(claim v1alpha1.TenantClaim) bool { return claim.Spec.PoolName != pool })
	slices.SortFunc(claims, func(a, b v1alpha1.TenantClaim) int { return byAge(&a, &b) })
	return claims, microerror.Mask(err)
}

func byAge(a, b metav1.Object) int {
	return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

// Lack says why a tenant cannot be handed out yet, or returns "".
func Lack(t *v1alpha1.TenantCluster) string {
	ready, template := tenantstate.Condition(t, v1alpha1.ConditionReady), tenantstate.Template(t)
	if t.Status.Phase != v1alpha1.TenantReady || ready.Status != metav1.ConditionTrue || template == nil {
		return cmp.Or(ready.Message, "It has just been made.")
	} else if tenantstate.Paused(t) {
		return "It is paused."
	}
	var workers int32
	for _, pool := range template.NodePools {
		workers += *cmp.Or(pool.Replicas, new(int32(1)))
	}
	if workers == 0 {
		return ""
	} else if tenantstate.WaitsForPools(t) {
		return tenantstate.Condition(t, v1alpha1.ConditionReconciling).Message
	} else if condition, lacking := tenantstate.LackForPods(t); lacking {
		return cmp.Or(condition.Message, "Its workers have yet to be seen.")
	} else if nodes := t.Status.Nodes; nodes == nil || nodes.Ready < workers {
		return "Not all of its workers have joined."
	}
	return ""
}

// Stock sorts the tenants of a pool. Each list of unclaimed ones begins with those that are ready, the oldest first.
type Stock struct {
	// Current follow the template as it is, and Outdated an earlier revision.
	Current, Outdated []*v1alpha1.TenantCluster
	// Edited are unclaimed, and no longer as the pool made them. No claim gets one.
	Edited []*v1alpha1.TenantCluster
	// Claimed maps the UID of a claim to its tenant, which may be on its way out.
	Claimed map[types.UID]*v1alpha1.TenantCluster
	// Leaving counts the unclaimed ones that are being deleted, and Total all of the pool's tenants.
	Leaving, Total int

	ready sets.Set[*v1alpha1.TenantCluster]
}

// Sort takes stock. Without a template, no tenant of its name is outdated.
func Sort(templateName string, template *v1alpha1.TenantTemplate, tenants []v1alpha1.TenantCluster) Stock {
	s := Stock{Claimed: map[types.UID]*v1alpha1.TenantCluster{}, Total: len(tenants), ready: sets.New[*v1alpha1.TenantCluster]()}
	var revision string
	if template != nil {
		revision = tenantstate.Revision(template)
	}
	for i := range tenants {
		t := &tenants[i]
		list := &s.Current
		switch {
		case !tenantstate.Unclaimed(t):
			s.Claimed[types.UID(t.Labels[v1alpha1.TenantClaimLabel])] = t
			continue
		case t.DeletionTimestamp != nil:
			s.Leaving++
			continue
		case t.Generation > 1:
			s.Edited = append(s.Edited, t)
			continue
		case t.Spec.TemplateName != templateName, revision != "" && t.Status.Template != nil && !tenantstate.HasRevision(t, revision):
			list = &s.Outdated
		}
		if *list = append(*list, t); Lack(t) == "" {
			s.ready.Insert(t)
		}
	}
	for _, list := range [][]*v1alpha1.TenantCluster{s.Current, s.Outdated} {
		slices.SortFunc(list, func(a, b *v1alpha1.TenantCluster) int {
			return cmp.Or(len(s.readyOf(b))-len(s.readyOf(a)), byAge(a, b))
		})
	}
	return s
}

func (s Stock) readyOf(tenants ...*v1alpha1.TenantCluster) []*v1alpha1.TenantCluster {
	return slices.DeleteFunc(slices.Clone(tenants), func(t *v1alpha1.TenantCluster) bool { return !s.ready.Has(t) })
}

// Ready returns the tenants that claims can get, in the order in which they do. An outdated one is better than a wait.
func (s Stock) Ready() []*v1alpha1.TenantCluster {
	return s.readyOf(slices.Concat(s.Current, s.Outdated)...)
}

// Waiting returns those of some claims that are due a tenant.
func (s Stock) Waiting(claims []v1alpha1.TenantClaim) (waiting []types.UID) {
	for i := range claims {
		claim := &claims[i]
		refused := tenantstate.Condition(claim, v1alpha1.ConditionStalled).Reason == v1alpha1.ReasonPolicyViolated
		if claim.Status.TenantName == "" && s.Claimed[claim.UID] == nil && claim.DeletionTimestamp == nil && !tenantstate.Annotated(claim) && !refused {
			waiting = append(waiting, claim.UID)
		}
	}
	return waiting
}

// Pick returns the tenant for a claim, or nil. Each older claim that waits is left one.
func (s Stock) Pick(claim *v1alpha1.TenantClaim, claims []v1alpha1.TenantClaim) *v1alpha1.TenantCluster {
	older := slices.DeleteFunc(slices.Clone(claims), func(other v1alpha1.TenantClaim) bool { return byAge(&other, claim) >= 0 })
	if ready, ahead := s.Ready(), len(s.Waiting(older)); ahead < len(ready) {
		return ready[ahead]
	}
	return nil
}
