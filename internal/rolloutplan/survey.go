package rolloutplan

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// Survey reads what else a plan needs to know of a fleet.
func Survey(ctx context.Context, reader client.Reader, tenants []v1alpha1.TenantCluster, now time.Time) (Fleet, error) {
	var rollouts v1alpha1.FleetRolloutList
	var templates v1alpha1.TenantTemplateList
	var policies v1alpha1.TenantPolicyList
	var namespaces corev1.NamespaceList
	for _, list := range []client.ObjectList{&rollouts, &templates, &policies, &namespaces} {
		if list == &namespaces && len(policies.Items) == 0 {
			break
		} else if err := reader.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return Fleet{}, err
		}
	}
	names, labelsOf := sets.New[string](), map[string]map[string]string{}
	for i := range rollouts.Items {
		names.Insert(rollouts.Items[i].Name)
	}
	for i := range namespaces.Items {
		labelsOf[namespaces.Items[i].Name] = namespaces.Items[i].Labels
	}
	revisions := map[string]string{}
	for i := range templates.Items {
		revisions[templates.Items[i].Name] = tenantstate.Revision(&templates.Items[i])
	}
	return Fleet{Now: now, Tenants: tenants, Rollouts: names, Revisions: revisions,
		Policies: func(namespace string) policyrules.Set { return policyrules.Select(policies.Items, labelsOf[namespace]) }}, nil
}
