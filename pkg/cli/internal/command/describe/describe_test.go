package describe

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/cli/internal/kubetest"
)

func TestConditionTreeAndHistory(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	then := metav1.NewTime(now.Add(-time.Hour))
	condition := func(kind string, status metav1.ConditionStatus, message string) metav1.Condition {
		return metav1.Condition{Type: kind, Status: status, Reason: "Because", Message: message, LastTransitionTime: then}
	}
	p := page{text: &bytes.Buffer{}, now: now}
	p.conditions([]metav1.Condition{
		condition("Stalled", "False", "f"),
		condition("AddedLater", "Unknown", "d"),
		condition("Reconciling", "True", "g"),
		condition("ControlPlaneAvailable", "False", "c\x1b\nc"),
		condition("Degraded", "True", "e"),
		condition("Ready", "False", "a"),
		condition("Upgradeable", "False", "k"),
		condition("TunnelReady", "True", "j"),
		condition("NodesReady", "True", "i"),
		condition("AddonsReady", "True", "h"),
		condition("DataStoreReady", "True", "b"),
		condition("Rotating", "False", "l"),
		condition("BackupCurrent", "False", "m"),
		condition("WithinQuota", "True", "n"),
	})
	p.history(v1alpha1.TenantClusterStatus{History: []v1alpha1.HistoryEntry{{Type: v1alpha1.HistoryCreating, Time: then, Version: "v1.34.3"}}})
	const want = `
Conditions:
    TYPE                     STATUS   REASON   AGE  MESSAGE
  ✗ Ready                    False    Because  60m  a
  ✓ ├─DataStoreReady         True     Because  60m  b
  ✗ ├─ControlPlaneAvailable  False    Because  60m  c c
  ✓ ├─AddonsReady            True     Because  60m  h
  ✓ ├─WithinQuota            True     Because  60m  n
  ✗ ├─BackupCurrent          False    Because  60m  m
  ? ├─AddedLater             Unknown  Because  60m  d
  ✓ ├─NodesReady             True     Because  60m  i
  ✓ ├─TunnelReady            True     Because  60m  j
  ✗ └─Upgradeable            False    Because  60m  k
  ✗ Degraded                 True     Because  60m  e
  ✓ Stalled                  False    Because  60m  f
  ! Reconciling              True     Because  60m  g
  ✓ Rotating                 False    Because  60m  l

History:
  Creating  v1.34.3  2030-01-01T11:00:00Z (60m ago)

Version history: <none>
`
	if diff := cmp.Diff(want, p.text.String()); diff != "" {
		t.Error(diff)
	}
}

func TestSummary(t *testing.T) {
	for _, tc := range []struct {
		name   string
		tenant *v1alpha1.TenantCluster
		want   []string
	}{
		{"ready", kubetest.Tenant(kubetest.Ready), []string{
			"Version: v1.34.3 Control plane: 1 of 1 pods ready Nodes: <unknown> Endpoint: https://api.example.com:30443 (NodePort)",
			"Deletion: keeps data and keys for the grace period Conditions:",
		}},
		{"between steps", kubetest.Tenant(kubetest.Ready, func(t *v1alpha1.TenantCluster) {
			t.Spec.Version, t.Status.StepVersion = "1.36.0", "v1.35.1"
			t.Status.Nodes = &v1alpha1.NodesStatus{Total: 3, Ready: 2, Versions: []string{"v1.33.0", "v1.34.3"}}
		}), []string{"Version: v1.34.3, moving to v1.35.1 (v1.36.0 asked for)", "Nodes: 2 of 3 ready (v1.33.0, v1.34.3)"}},
		{"upkeep", kubetest.Tenant(kubetest.Ready, func(t *v1alpha1.TenantCluster) {
			year := func(year int) *metav1.Time { return new(metav1.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) }
			t.Spec.Certificates.Rotation = v1alpha1.Rotation{CA: 2, ServiceAccount: 1, Encryption: 3}
			t.Status.Usage = v1alpha1.Usage{Used: new(resource.MustParse("256Mi")), Quota: new(resource.MustParse("1Gi"))}
			t.Status.Backup = v1alpha1.BackupStatus{LastComplete: year(2001), Next: year(2201)}
			t.Status.Certificates = v1alpha1.CertificatesStatus{ExpiresAt: year(2202), CAExpiresAt: year(2203), Rotation: v1alpha1.RotationStatus{
				CA: v1alpha1.KeyRotation{Completed: 1, Target: 2, Stage: v1alpha1.StageMoving}, Encryption: v1alpha1.KeyRotation{Completed: 3},
			}}
		}), []string{
			"Usage: 256Mi of 1Gi (25%) Certificates expire: 2202-01-01T00:00:00Z (in ", "CA expires: 2203-01-01T00:00:00Z (in ",
			"Rotations: CA #2 in stage Moving; service account key #1 asked for; encryption key #3 complete Last backup: 2001-01-01T00:00:00Z (",
			" ago) Next backup: 2201-01-01T00:00:00Z (in ",
		}},
		{"hibernated", kubetest.Tenant(kubetest.Ready, kubetest.Hibernated), []string{
			"Control plane: no pods while hibernated", "Wake it with: berth wake demo -n team", "- Ready False Hibernated",
		}},
		{"sleep", kubetest.Tenant(kubetest.Ready, func(t *v1alpha1.TenantCluster) {
			t.Spec.Sleep.After = &metav1.Duration{Duration: 30 * time.Minute}
			t.Spec.Sleep.Schedule = &v1alpha1.SleepSchedule{Sleep: "15 20 * * *", Wake: "15 20 * * mon", TimeZone: "Asia/Tokyo"}
		}), []string{`Sleep: after 30m without a client, and at "15 20 * * *" until "15 20 * * mon" in Asia/Tokyo; the next`, "T11:15:00Z (in "}},
		{"warnings", kubetest.Tenant(kubetest.Reason("WithinQuota", "True", "QuotaNearlyUsed", ""), kubetest.Condition("Rotating", "True", "")), []string{
			"Usage: <unknown>", "! └─WithinQuota", "! Rotating",
		}},
		{"inherited", kubetest.Tenant(kubetest.Ready, kubetest.Inherits(`{"controlPlane":{"replicas":3},"deletionPolicy":"Retain","deletionProtection":true}`)),
			[]string{"1 of 3 pods ready", "Deletion: retains data and keys; protected"}},
		{"expiring", kubetest.Tenant(kubetest.Condition("Expiring", "True", ""), kubetest.Condition("AccessReady", "True", ""), func(t *v1alpha1.TenantCluster) {
			t.Status.ExpiresAt = new(metav1.Date(2201, 1, 1, 0, 0, 0, 0, time.UTC))
		}), []string{"Expires: 2201-01-01T00:00:00Z (in ", "✓ └─AccessReady", "! Expiring"}},
		{"time left", kubetest.Tenant(kubetest.Condition("Expiring", "False", "")), []string{"✓ Expiring"}},
		{"unclaimed", kubetest.Tenant(kubetest.Pooled("")), []string{"Pool: ci Claim: <none> Note:"}},
		{"unseen", kubetest.Tenant(), []string{"Version: <none> (v1.34.3 asked for)", "Note: Berth's operator has not seen", "Conditions: <none>"}},
		{"paused", kubetest.Tenant(kubetest.Ready, kubetest.Annotation(v1alpha1.PausedAnnotation, "")), []string{"Resume it with: berth resume demo -n team"}},
		{"edited", kubetest.Tenant(kubetest.Ready, func(t *v1alpha1.TenantCluster) { t.Generation++ }), []string{"Note: The status is older"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := kubetest.NewServer(t, tc.tenant).Run(New, "demo")
			for _, want := range tc.want {
				if !strings.Contains(strings.Join(strings.Fields(got.Out), " "), want) {
					t.Errorf("%q is not in %+v", want, got)
				}
			}
		})
	}
}

func TestEventsAreThisTenantsByLastSighting(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant())
	for name, fields := range map[string]string{
		"a": "involvedObject: {uid: uid-demo}\nmessage: third\neventTime: 2020-01-01T00:00:00.000000Z\nseries: {count: 4, lastObservedTime: " +
			"'2020-01-04T00:00:00.000000Z'}",
		"b": "involvedObject: {uid: uid-demo}\nmessage: second\nlastTimestamp: 2020-01-03T00:00:00Z",
		"c": "involvedObject: {uid: uid-demo}\nmessage: first\neventTime: 2020-01-02T00:00:00.000000Z",
		"d": "involvedObject: {uid: earlier, name: demo}\nmessage: unrelated",
	} {
		server.Put(kubetest.Object("v1", "Event", "namespace: team, name: "+name, fields))
	}
	_, section, _ := strings.Cut(server.Run(New, "demo").Out, "Events:\n")
	var messages []string
	for line := range strings.Lines(section) {
		words := strings.Fields(line)
		messages = append(messages, words[len(words)-1])
	}
	if diff := cmp.Diff([]string{"MESSAGE", "first", "second", "third"}, messages); diff != "" || !strings.Contains(section, "(x4)") {
		t.Error(diff, section)
	}
}

func TestEventsForbidden(t *testing.T) {
	server := kubetest.NewServer(t, kubetest.Tenant())
	server.Refuse["list events"] = kubetest.Forbidden("events")
	if got := server.Run(New, "demo"); got.Err != "" || !strings.Contains(got.Out, "Events: <unknown> (events is forbidden") {
		t.Errorf("got %+v", got)
	}
}
