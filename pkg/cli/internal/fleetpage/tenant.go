package fleetpage

import (
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/tenant"
)

// A view holds only what the page shows. A spec may hold flags and manifests that have no place in a browser.
// A view is made from one object alone, so whoever may read that object may see it.
type tenantView struct {
	Namespace       string                  `json:"namespace"`
	Name            string                  `json:"name"`
	Labels          map[string]string       `json:"labels,omitempty"`
	Created         metav1.Time             `json:"created"`
	Phase           string                  `json:"phase"`
	Paused          bool                    `json:"paused,omitempty"`
	Activity        string                  `json:"activity,omitempty"`
	Version         string                  `json:"version"`
	Target          string                  `json:"target"`
	Endpoint        string                  `json:"endpoint"`
	Pods            int32                   `json:"pods"`
	ReadyPods       int32                   `json:"readyPods"`
	Nodes           *v1alpha1.NodesStatus   `json:"nodes,omitempty"`
	Store           string                  `json:"store"`
	Used            *int64                  `json:"used,omitempty"`
	Quota           *int64                  `json:"quota,omitempty"`
	Template        string                  `json:"template,omitempty"`
	Pool            string                  `json:"pool,omitempty"`
	Unclaimed       bool                    `json:"unclaimed,omitempty"`
	Asleep          *metav1.Time            `json:"asleep,omitempty"`
	Backup          *metav1.Time            `json:"backup,omitempty"`
	Expires         *metav1.Time            `json:"expires,omitempty"`
	CertificatesEnd *metav1.Time            `json:"certificatesEnd,omitempty"`
	Concerns        []concern               `json:"concerns,omitempty"`
	Conditions      []conditionView         `json:"conditions,omitempty"`
	History         []v1alpha1.HistoryEntry `json:"history,omitempty"`
}

type conditionView struct {
	metav1.Condition
	Tone tone `json:"tone"`
}

func viewTenant(t *v1alpha1.TenantCluster, now time.Time) tenantView {
	status, spec := &t.Status, tenantstate.Asked(t)
	view := tenantView{
		Namespace: t.Namespace, Name: t.Name, Labels: t.Labels, Created: t.CreationTimestamp,
		Phase: shownPhase(t), Paused: tenantstate.Paused(t), Activity: activity(t),
		Version: status.Version, Target: tenant.WantedVersion(t), Endpoint: tenant.URL(t),
		Pods: status.Replicas, ReadyPods: status.ReadyReplicas, Nodes: status.Nodes,
		Store: status.DataStore.Name, Used: bytesOf(status.Usage.Used), Quota: bytesOf(status.Usage.Quota),
		Template: spec.TemplateName, Pool: t.Labels[v1alpha1.TenantPoolLabel], Unclaimed: tenantstate.Unclaimed(t),
		Asleep: status.Sleep.Since, Backup: status.Backup.LastComplete, Expires: status.ExpiresAt, CertificatesEnd: status.Certificates.ExpiresAt,
		Concerns: tenantConcerns(t, spec, now), History: status.History,
	}
	for _, c := range status.Conditions {
		// Beside a concern, Stalled=False would read as if nothing needed the user.
		if len(view.Concerns) == 0 || c.Type != v1alpha1.ConditionStalled || c.Status != metav1.ConditionFalse {
			view.Conditions = append(view.Conditions, conditionView{c, toneOf(c)})
		}
	}
	return view
}

// shownPhase adds to Degraded whether the tenant serves. assets/parts.js has a tone for each.
func shownPhase(t *v1alpha1.TenantCluster) string {
	switch ready := tenant.Ready(t).Status; {
	case t.Status.Phase != v1alpha1.TenantDegraded:
		return string(t.Status.Phase)
	case ready == metav1.ConditionTrue:
		return "Degraded, serving"
	case ready == metav1.ConditionFalse:
		return "Degraded, down"
	}
	return "Degraded, may be down"
}

// activity says what is under way, or why the control plane is stopped.
func activity(t *v1alpha1.TenantCluster) string {
	if work := tenantstate.Condition(t, v1alpha1.ConditionReconciling); work.Status == metav1.ConditionTrue {
		return work.Message
	}
	if stopped(t) {
		return tenant.Ready(t).Message
	}
	return ""
}

func stopped(t *v1alpha1.TenantCluster) bool {
	return t.Status.Phase == v1alpha1.TenantSleeping || t.Status.Phase == v1alpha1.TenantHibernated
}

func bytesOf(size *resource.Quantity) *int64 {
	if size == nil {
		return nil
	}
	return new(size.Value())
}
