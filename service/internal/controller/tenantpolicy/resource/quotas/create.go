package quotas

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

// EnsureCreated only reports a namespace that refuses its quota, so that the others get theirs.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	policy, keep := cc.Object, sets.New[types.NamespacedName]()
	for _, namespace := range sets.List(cc.Namespaces) {
		for _, quota := range desired(policy, namespace) {
			keep.Insert(client.ObjectKeyFromObject(quota))
			cc.Report(owned.Apply(ctx, r.config.Objects, owner(policy), quota))
		}
	}
	return r.prune(ctx, policy, keep)
}

// desired has a quota of its own for maxTenants, since the policy's may have scopes. By it the API server refuses a further tenant.
func desired(policy *v1alpha1.TenantPolicy, namespace string) (quotas []*corev1.ResourceQuota) {
	add := func(suffix string, spec corev1.ResourceQuotaSpec) {
		name := metav1.ObjectMeta{Namespace: namespace, Name: "berth-" + naming.Label(policy.Name, 40) + "-" + suffix}
		quotas = append(quotas, &corev1.ResourceQuota{ObjectMeta: name, Spec: spec})
	}
	if policy.Spec.Quota != nil {
		add(owner(policy).ID, *policy.Spec.Quota)
	}
	if limit := policy.Spec.MaxTenants; limit != nil {
		add("max-tenants-"+owner(policy).ID[:5], corev1.ResourceQuotaSpec{
			Hard: corev1.ResourceList{"count/tenantclusters.berth.dev": *resource.NewQuantity(int64(*limit), resource.DecimalSI)},
		})
	}
	return quotas
}

func owner(policy *v1alpha1.TenantPolicy) owned.Owner {
	return owned.Owner{
		Label: v1alpha1.PolicyIDLabel, ID: naming.Digest(12, policy.Name), Reference: metav1.NewControllerRef(policy, v1alpha1.GroupVersion.WithKind("TenantPolicy")),
	}
}
