package quotas

import (
	"context"
	"maps"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenantpolicy/controllercontext"
	"berth.dev/berth/service/internal/kube/apply"
	"berth.dev/berth/service/internal/kube/naming"
	"berth.dev/berth/service/internal/kube/owned"
)

const tenantCount corev1.ResourceName = "count/tenantclusters.berth.dev"

// EnsureCreated only reports a namespace that refuses its quota, so that the others get theirs.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	policy, keep := cc.Object, sets.New[types.NamespacedName]()
	for _, namespace := range sets.List(cc.Namespaces) {
		for _, quota := range desired(policy, namespace) {
			keep.Insert(client.ObjectKeyFromObject(quota))
			live, err := owned.ApplyPinned(ctx, r.config.Objects, owner(policy), quota, apply.Pin{})
			if err == nil {
				err = r.seed(ctx, live)
			}
			cc.Report(err)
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
			Hard: corev1.ResourceList{tenantCount: *resource.NewQuantity(int64(*limit), resource.DecimalSI)},
		})
	}
	return quotas
}

// seed makes the first count where Kubernetes has not, as just after Berth is installed. The quota would refuse every tenant for minutes.
func (r *Resource) seed(ctx context.Context, quota *corev1.ResourceQuota) error {
	_, enforced := quota.Status.Hard[tenantCount]
	if _, counted := quota.Status.Used[tenantCount]; counted || !enforced {
		return nil
	}
	var tenants v1alpha1.TenantClusterList
	if err := r.config.Objects.Client.List(ctx, &tenants, client.InNamespace(quota.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return microerror.Mask(err)
	}
	next := quota.DeepCopy()
	next.Status.Used = corev1.ResourceList{tenantCount: *resource.NewQuantity(int64(len(tenants.Items)), resource.DecimalSI)}
	maps.Copy(next.Status.Used, quota.Status.Used)
	return microerror.Mask(r.config.Objects.Client.Status().Patch(ctx, next, client.MergeFromWithOptions(quota, client.MergeFromWithOptimisticLock{})))
}

func owner(policy *v1alpha1.TenantPolicy) owned.Owner {
	return owned.Owner{
		Label: v1alpha1.PolicyIDLabel, ID: naming.Digest(12, policy.Name), Reference: metav1.NewControllerRef(policy, v1alpha1.GroupVersion.WithKind("TenantPolicy")),
	}
}
