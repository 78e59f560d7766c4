package cleanup

import (
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/placement"
)

// kept describes a tenant that is being deleted. Its time counts from now, since a pause may have held the deletion for days.
func kept(tenant *v1alpha1.TenantCluster, now time.Time, gracePeriod time.Duration) placement.Kept {
	annotations := maps.Clone(tenant.Annotations)
	// The rollout that was changing the tenant has forgotten it by the time that it comes back.
	delete(annotations, v1alpha1.RolloutAnnotation)
	delete(annotations, v1alpha1.TakenBackAnnotation)
	// Nor does it come back to a pool or a claim.
	labels := maps.Clone(tenant.Labels)
	delete(labels, v1alpha1.TenantPoolLabel)
	delete(labels, v1alpha1.TenantClaimLabel)
	description := placement.Kept{
		Cause:       v1alpha1.KeptRetained,
		Since:       metav1.NewTime(now),
		Labels:      labels,
		Annotations: annotations,
		Spec:        &tenant.Spec,
		Endpoint:    tenant.Status.Endpoint,
		Tunnel:      tenant.Status.Tunnel,
	}
	if template := tenant.Status.Template; template != nil {
		description.Template = &template.TemplateCopy
	}
	if used := tenant.Status.Usage.Used; used != nil {
		description.Bytes = used.Value()
	}
	if tenantstate.Asked(tenant).DeletionPolicy != v1alpha1.DeletionPolicyRetain {
		description.Cause, description.Until = v1alpha1.KeptDeleted, new(metav1.NewTime(now.Add(gracePeriod)))
	}
	return description
}
