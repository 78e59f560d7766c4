package fleetpage

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

// conditionsOf takes words of the form Type=Status/Reason.
func conditionsOf(text string) (all []metav1.Condition) {
	for word := range strings.FieldsSeq(text) {
		kind, rest, _ := strings.Cut(word, "=")
		status, reason, _ := strings.Cut(rest, "/")
		all = append(all, metav1.Condition{Type: kind, Status: metav1.ConditionStatus(status), Reason: reason})
	}
	return all
}

func expectConcerns(t *testing.T, want []string, all []concern) {
	t.Helper()
	var got []string
	for _, c := range all {
		got = append(got, string(c.Tone)+" "+c.Reason)
		if c.Next.Text == "" || c.Next.Command == "" {
			t.Errorf("%s has no next step", c.Reason)
		}
	}
	expect(t, want, got)
}

func expect[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTenantConcerns(t *testing.T) {
	const serves = "Ready=True/Provisioned "
	for name, c := range map[string]struct {
		phase                            v1alpha1.TenantPhase
		conditions                       string
		age, leaf, ca, lifetime, deleted time.Duration
		want                             []string
	}{
		"healthy, without nodes": {
			phase: "Ready", conditions: serves + "NodesReady=False/NoNodes TunnelReady=False/NoNodes Stalled=False/NotStalled BackupCurrent=False/Pending",
		},
		"hibernated":            {phase: "Hibernated", conditions: "Ready=False/Hibernated NodesReady=Unknown/APIUnreachable"},
		"starting":              {phase: "Provisioning", conditions: "Ready=False/Provisioning Degraded=True/UnavailablePods"},
		"starting for too long": {phase: "Provisioning", conditions: "Ready=False/Provisioning Stalled=True/Overdue", want: []string{"warning Overdue"}},
		"failed":                {phase: "Failed", conditions: "Ready=False/ProvisioningFailed", want: []string{"critical ProvisioningFailed"}},
		"down, and named once": {
			phase: "Degraded", conditions: "Ready=False/UnavailablePods Degraded=True/UnavailablePods", want: []string{"critical UnavailablePods"},
		},
		"not known to serve":          {phase: "Degraded", conditions: "Ready=Unknown/DataStoreUnavailable", want: []string{"critical DataStoreUnavailable"}},
		"serving on fewer pods":       {phase: "Degraded", conditions: serves + "Degraded=True/UnavailablePods", want: []string{"warning UnavailablePods"}},
		"degraded for no known cause": {phase: "Degraded", conditions: serves, want: []string{"warning Degraded"}},
		"other warnings do not hide the cause": {
			phase: "Degraded", conditions: serves + "NodesReady=False/NodesNotReady WithinQuota=False/QuotaExceeded AddonsReady=False/ManifestFailed",
			want: []string{"warning ManifestFailed", "critical QuotaExceeded", "warning NodesNotReady"},
		},
		"cannot start": {phase: "Pending", conditions: "Ready=False/ValidationFailed", want: []string{"warning ValidationFailed"}},
		"asleep": {
			phase: "Sleeping", conditions: "Ready=False/Sleeping Sleeping=True/Idle NodesReady=False/NodesNotReady TunnelReady=False/NoAgent",
		},
		"asleep, with an edit refused": {
			phase: "Sleeping", conditions: "Ready=False/Sleeping Stalled=True/ValidationFailed", want: []string{"warning ValidationFailed"},
		},
		"being deleted":              {phase: "Terminating", conditions: "Ready=False/Terminating", deleted: time.Minute},
		"being deleted for too long": {phase: "Terminating", conditions: "Ready=False/Terminating", deleted: time.Hour, want: []string{"warning Terminating"}},
		"time left":                  {phase: "Ready", conditions: serves + "Expiring=False/TimeLeft"},
		"expiring":                   {phase: "Ready", conditions: serves + "Expiring=True/ExpiresSoon", want: []string{"warning ExpiresSoon"}},
		"a move that failed":         {phase: "Ready", conditions: serves + "Moving=False/MoveFailed", want: []string{"warning MoveFailed"}},
		"an upgrade that waits for its user": {
			phase: "Updating", conditions: serves + "Reconciling=False/WaitingForNodes", want: []string{"warning WaitingForNodes"},
		},
		"the worst comes first": {
			phase:      "Ready",
			conditions: serves + "BackupCurrent=False/Overdue TunnelReady=False/NoAgent WithinPolicy=False/PolicyViolated WithinQuota=False/QuotaExceeded",
			want:       []string{"critical QuotaExceeded", "warning Overdue", "warning PolicyViolated", "warning NoAgent"}},
		"nearly full": {phase: "Ready", conditions: serves + "WithinQuota=True/QuotaNearlyUsed", want: []string{"warning QuotaNearlyUsed"}},
		"certificates that end": {
			phase: "Ready", conditions: serves, leaf: 13 * day, ca: 59 * day, want: []string{"critical CertificateExpiring", "warning CAExpiring"},
		},
		"certificates that last":       {phase: "Ready", conditions: serves, leaf: 15 * day, ca: 61 * day},
		"short leaves that are due":    {phase: "Ready", conditions: serves, leaf: 8 * time.Hour, lifetime: day},
		"short leaves that are late":   {phase: "Ready", conditions: serves, leaf: 3 * time.Hour, lifetime: day, want: []string{"critical CertificateExpiring"}},
		"just applied":                 {age: time.Second},
		"applied, and never looked at": {age: time.Hour, want: []string{"warning NotSeen"}},
	} {
		t.Run(name, func(t *testing.T) {
			tenant := &v1alpha1.TenantCluster{Status: v1alpha1.TenantClusterStatus{Phase: c.phase, Conditions: conditionsOf(c.conditions)}}
			tenant.CreationTimestamp = metav1.NewTime(now.Add(-c.age))
			if c.deleted != 0 {
				tenant.DeletionTimestamp = new(metav1.NewTime(now.Add(-c.deleted)))
			}
			if c.leaf != 0 {
				tenant.Status.Certificates.ExpiresAt = new(metav1.NewTime(now.Add(c.leaf)))
			}
			if c.ca != 0 {
				tenant.Status.Certificates.CAExpiresAt = new(metav1.NewTime(now.Add(c.ca)))
			}
			if c.lifetime != 0 {
				tenant.Spec.Certificates.LeafLifetime = &metav1.Duration{Duration: c.lifetime}
			}
			expectConcerns(t, c.want, viewTenant(tenant, now).Concerns)
		})
	}
}

func TestStoreConcerns(t *testing.T) {
	for conditions, want := range map[string][]string{
		"Ready=True/Available SpaceAvailable=True/Available Degraded=False/Functional": nil,
		"Ready=False/Provisioning": nil,
		"Ready=False/DataLost Stalled=True/DataLost SpaceAvailable=Unknown/DataStoreUnavailable": {"critical DataLost"},
		"Ready=True/Available Degraded=True/UnavailablePods SpaceAvailable=False/SpaceLow":       {"critical SpaceLow", "warning UnavailablePods"},
	} {
		t.Run(conditions, func(t *testing.T) {
			expectConcerns(t, want, storeConcerns(&v1alpha1.DataStore{Status: v1alpha1.DataStoreStatus{Conditions: conditionsOf(conditions)}}))
		})
	}
}
