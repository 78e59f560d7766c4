package mirror

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/capi/controlplane/controllercontext"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/kube/podspec"
)

func condition(tenant *v1alpha1.TenantCluster, conditionType string) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(tenant.Status.Conditions, conditionType),
		&metav1.Condition{Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonProvisioning, Message: "TenantCluster " + tenant.Name + " is new."})
}

// progress repeats the tenant's Stalled or Reconciling as an error of the class that gives the same, or returns nil.
func progress(tenant *v1alpha1.TenantCluster) error {
	switch stalled, work := condition(tenant, v1alpha1.ConditionStalled), condition(tenant, v1alpha1.ConditionReconciling); {
	case tenant.Status.ObservedGeneration != tenant.Generation:
		return chain.Waiting(v1alpha1.ReasonRollingOut, "TenantCluster %s has yet to take up the spec", tenant.Name)
	case stalled.Status == metav1.ConditionTrue:
		return chain.Invalid(stalled.Reason, "TenantCluster %s: %s", tenant.Name, stalled.Message)
	case work.Status == metav1.ConditionTrue && !tenantstate.WaitsForPools(tenant):
		return chain.Waiting(work.Reason, "%s", work.Message)
	}
	return nil
}

// count sets the versions and replica fields, and the conditions that follow from them.
func count(cc *controllercontext.Context, pods []corev1.Pod) {
	status, wanted := &cc.Object.Status, *cmp.Or(cc.Object.Spec.Replicas, new(int32(1)))
	target, _ := kubeversion.Whole(cc.Object.Spec.Version)
	var ready, available, current int32
	versions := map[string]int32{}
	for i := range pods {
		notes := pods[i].Annotations
		if versions[notes[podspec.VersionAnnotation]]++; podhealth.Of(&pods[i]).Ready {
			ready++
		}
		if notes[podspec.VersionAnnotation] == target && notes[podspec.TemplateAnnotation] == pods[len(pods)-1].Annotations[podspec.TemplateAnnotation] {
			current++
		}
	}
	if cc.Serves() {
		available = ready
	}
	total := int32(len(pods))
	status.Replicas, status.ReadyReplicas, status.AvailableReplicas, status.UpToDateReplicas = &total, &ready, &available, &current

	// Cluster API takes a version here as reached, and then upgrades the workers. So the last one that served stays until another does.
	if _, listed := versions[status.Version]; !listed {
		versions[status.Version] = 0
	}
	if delete(versions, ""); status.Version == "" {
		clear(versions)
	}
	status.Versions = nil
	for _, version := range slices.SortedFunc(maps.Keys(versions), kubeversion.Compare) {
		status.Versions = append(status.Versions, clusterv1.StatusVersion{Version: version, Replicas: versions[version]})
	}

	if cc.Object.Spec.Hibernated {
		wanted = 0
	}
	message := fmt.Sprintf("Pods: %d wanted, %d running, %d up to date.", wanted, total, current)
	set := func(conditionType string, holds bool) {
		if holds {
			cc.SetCondition(conditionType, metav1.ConditionTrue, conditionType, message)
		} else {
			cc.SetCondition(conditionType, metav1.ConditionFalse, "Not"+conditionType, "")
		}
	}
	set(clusterv1.RollingOutCondition, current < total)
	set(clusterv1.ScalingUpCondition, total < wanted)
	set(clusterv1.ScalingDownCondition, total > wanted)
}
