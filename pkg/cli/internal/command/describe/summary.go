package describe

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/duration"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kube"
	"berth.dev/berth/pkg/cli/internal/tenant"
	"berth.dev/berth/pkg/cli/internal/terminal"
)

func (p page) summary(cluster *kube.Cluster, t *v1alpha1.TenantCluster, more [][]string) {
	rows := [][]string{
		{"Name:", t.Name},
		{"Namespace:", t.Namespace},
		{"Labels:", labels.Set(t.Labels).String()},
		{"ID:", t.Status.ID},
		{"Created:", p.moment(t.CreationTimestamp.Time)},
		{"Phase:", string(t.Status.Phase)},
		{"Version:", version(t)},
		{"Control plane:", pods(t)},
		{"Nodes:", nodes(t.Status.Nodes)},
		{"Endpoint:", endpoint(t)},
		{"Data store:", t.Status.DataStore.Name},
		{"Usage:", quotaUsage(t.Status.Usage)},
		{"Certificates expire:", p.date(t.Status.Certificates.ExpiresAt)},
		{"CA expires:", p.date(t.Status.Certificates.CAExpiresAt)},
		{"Rotations:", p.rotations(t)},
		{"Last backup:", p.date(t.Status.Backup.LastComplete)},
		{"Next backup:", p.date(t.Status.Backup.Next)},
		{"Kubeconfig Secret:", t.Status.KubeconfigSecretName},
		{"Deletion:", p.deletion(t)},
	}
	rows = append(rows, more...)
	if sleep := tenantstate.Asked(t).Sleep; sleep != (v1alpha1.Sleep{}) {
		rows = append(rows, []string{"Sleep:", p.sleep(sleep)})
	}
	if note := note(cluster, t); note != "" {
		rows = append(rows, []string{"Note:", note})
	}
	for _, row := range rows {
		row[1] = terminal.Cell(row[1])
	}
	p.columns("", rows)
}

func version(t *v1alpha1.TenantCluster) string {
	text := terminal.Cell(t.Status.Version)
	next := tenant.NextVersion(t)
	if next != "" {
		text += ", moving to " + next
	}
	if wanted := tenant.WantedVersion(t); wanted != "" && wanted != cmp.Or(next, t.Status.Version) {
		text += " (" + wanted + " asked for)"
	}
	if asked := tenantstate.AskedVersion(t); kubeversion.Compare(tenantstate.Minimum(t), asked) > 0 {
		text += "; a rollout raised it from spec.version " + terminal.Line(asked)
	}
	return text
}

func nodes(status *v1alpha1.NodesStatus) string {
	if status == nil {
		return "<unknown>"
	}
	text := fmt.Sprintf("%d of %d ready", status.Ready, status.Total)
	if len(status.Versions) > 0 {
		text += " (" + strings.Join(status.Versions, ", ") + ")"
	}
	return text
}

func pods(t *v1alpha1.TenantCluster) string {
	if tenantstate.InHibernation(t) && t.Status.Replicas == 0 {
		return "no pods while hibernated"
	} else if t.Status.Sleep.Stopped() && t.Status.Replicas == 0 {
		return "no pods while sleeping"
	}
	return fmt.Sprintf("%d of %d pods ready", t.Status.ReadyReplicas, *tenantstate.Asked(t).ControlPlane.Replicas)
}

func endpoint(t *v1alpha1.TenantCluster) string {
	return fmt.Sprintf("%s (%s)", terminal.Cell(tenant.URL(t)), cmp.Or(t.Status.Endpoint.Type, tenantstate.Asked(t).Endpoint.Type))
}

// sleep shows the schedule's next time, by which a user can check how its time zone was read.
func (p page) sleep(sleep v1alpha1.Sleep) string {
	var rules []string
	if sleep.After != nil {
		rules = append(rules, "after "+duration.HumanDuration(sleep.After.Duration)+" without a client")
	}
	if given := sleep.Schedule; given != nil {
		rule := fmt.Sprintf("at %q until %q in %s", given.Sleep, given.Wake, cmp.Or(given.TimeZone, "UTC"))
		if times, err := schedule.ParseSleep(*given); err == nil {
			rule += "; the next of these times is " + p.date(new(metav1.NewTime(times.At(p.now).Next)))
		}
		rules = append(rules, rule)
	}
	return strings.Join(rules, ", and ")
}

func (p page) deletion(t *v1alpha1.TenantCluster) string {
	spec, text := tenantstate.Asked(t), "keeps data and keys for the grace period"
	switch spec.DeletionPolicy {
	case v1alpha1.DeletionPolicyRetain:
		text = "retains data and keys"
	case v1alpha1.DeletionPolicyPurge:
		text = "erases data and keys"
	}
	if spec.DeletionProtection {
		text += "; protected"
	}
	if t.DeletionTimestamp != nil {
		text += "; asked for at " + p.moment(t.DeletionTimestamp.Time)
	}
	return text
}

// note says why the status may not be the present truth, or the tenant does not serve.
func note(cluster *kube.Cluster, t *v1alpha1.TenantCluster) string {
	switch {
	case tenantstate.Paused(t):
		return "The tenant is paused, so its status is as last seen. Resume it with: " + cluster.Unpause(t)
	case !tenant.Seen(t):
		return "Berth's operator has not seen this tenant. If that lasts, run: " + cluster.Berth("check")
	case !tenant.Current(t):
		return "The status is older than the last change to the spec."
	case tenantstate.InHibernation(t):
		return "The tenant is hibernated. Wake it with: " + cluster.BerthOn(t, "wake")
	}
	return ""
}

func (p page) history(status v1alpha1.TenantClusterStatus) {
	var steps, versions [][]string
	for _, entry := range status.History {
		steps = append(steps, []string{terminal.Cell(string(entry.Type)), terminal.Cell(entry.Version), p.moment(entry.Time.Time)})
	}
	for _, entry := range status.VersionHistory {
		versions = append(versions, []string{terminal.Cell(entry.Version), p.moment(entry.Time.Time)})
	}
	p.section("History", steps)
	p.section("Version history", versions)
}
