package mirror

import (
	"cmp"
	"context"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/controller/capi/provider"
	"berth.dev/berth/service/internal/kube/podhealth"
)

// EnsureCreated copies the tenant's state, and counts its pods as Cluster API counts Machines.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	tenant, status := cc.Tenant, &cc.Object.Status
	if tenant == nil {
		applied := metav1.Condition{Type: v1alpha1.ConditionTenantApplied, Status: metav1.ConditionFalse, Reason: chain.Classify(cc.Unapplied).Reason}
		cc.SetCondition(v1alpha1.ConditionAvailable, metav1.ConditionUnknown, applied.Reason, "This cannot be checked while TenantApplied is False.")
		provider.Unverified(cc.Pass, applied, v1alpha1.ConditionSecretsReady,
			clusterv1.RollingOutCondition, clusterv1.ScalingUpCondition, clusterv1.ScalingDownCondition)
		status.Phase, status.Replicas, status.ReadyReplicas, status.AvailableReplicas, status.UpToDateReplicas = "", nil, nil, nil, nil
		cc.CancelReconciliation()
		return nil
	}
	pods, err := r.pods(ctx, tenant)
	if err != nil {
		return err
	}
	ready := condition(tenant, v1alpha1.ConditionReady)
	if paused := condition(tenant, v1alpha1.ConditionPaused); paused.Status == metav1.ConditionTrue {
		cc.Report(chain.Waiting(paused.Reason, "TenantCluster %s is paused. %s", tenant.Name, paused.Message))
	}
	cc.SetCondition(v1alpha1.ConditionAvailable, ready.Status, ready.Reason, ready.Message)
	cc.Report(progress(tenant))
	status.TenantName, status.Phase, status.Version, status.Selector = tenant.Name, tenant.Status.Phase, tenant.Status.Version, tenant.Status.Selector
	count(cc, pods)
	return nil
}

// pods returns those that are to stay, oldest first.
func (r *Resource) pods(ctx context.Context, tenant *v1alpha1.TenantCluster) ([]corev1.Pod, error) {
	selector, err := labels.Parse(tenant.Status.Selector)
	if err != nil || selector.Empty() {
		return nil, microerror.Mask(err)
	}
	var list corev1.PodList
	if err := r.config.Reader.List(ctx, &list, client.InNamespace(tenant.Namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, microerror.Mask(err)
	}
	slices.SortFunc(list.Items, func(a, b corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil || podhealth.Finished(&pod) }), nil
}

// EnsureDeleted has nothing to undo.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
