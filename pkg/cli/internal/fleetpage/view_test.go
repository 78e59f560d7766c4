package fleetpage

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestDegradedSaysWhetherTheTenantServes(t *testing.T) {
	for conditions, want := range map[string]string{
		"Ready=True/Provisioned":             "Degraded, serving",
		"Ready=False/UnavailablePods":        "Degraded, down",
		"Ready=Unknown/DataStoreUnavailable": "Degraded, may be down",
	} {
		tenant := &v1alpha1.TenantCluster{Status: v1alpha1.TenantClusterStatus{Phase: v1alpha1.TenantDegraded, Conditions: conditionsOf(conditions)}}
		expect(t, want, viewTenant(tenant, now).Phase)
	}
}

func TestATenantInTroubleDoesNotSayThatNothingNeedsTheUser(t *testing.T) {
	for conditions, want := range map[string][]string{
		"Stalled=False/NotStalled NodesReady=True/Available":      {"Stalled", "NodesReady"},
		"Stalled=False/NotStalled NodesReady=False/NodesNotReady": {"NodesReady"},
		"Stalled=True/Overdue":                                    {"Stalled"},
	} {
		var got []string
		for _, c := range viewTenant(&v1alpha1.TenantCluster{Status: v1alpha1.TenantClusterStatus{Conditions: conditionsOf(conditions)}}, now).Conditions {
			got = append(got, c.Type)
		}
		expect(t, want, got)
	}
}

func TestATemplateCountsAsTheSpec(t *testing.T) {
	tenant := &v1alpha1.TenantCluster{Spec: v1alpha1.TenantClusterSpec{TemplateName: "small"}}
	tenant.Status = v1alpha1.TenantClusterStatus{
		Conditions:   conditionsOf("Ready=True/Provisioned"),
		Certificates: v1alpha1.CertificatesStatus{ExpiresAt: new(metav1.NewTime(now.Add(8 * time.Hour)))},
		Template: &v1alpha1.TemplateStatus{
			Inherited: &runtime.RawExtension{Raw: []byte(`{"version": "v1.34.3", "certificates": {"leafLifetime": "24h"}}`)},
		},
	}
	view := viewTenant(tenant, now)
	expect(t, "small v1.34.3", view.Template+" "+view.Target)
	expectConcerns(t, nil, view.Concerns)
}

func TestRolloutView(t *testing.T) {
	for name, c := range map[string]struct {
		phase v1alpha1.RolloutPhase
		// tenants are words of the form name/wave/State/Reason, with a ! if the tenant is behind. The wave "first" is open.
		conditions, tenants string
		// holders are names, each with the command of its next step.
		holders, concerns []string
	}{
		"under way": {phase: "Progressing", tenants: "a/first/Done/ b/first/Updating/ c/first/Pending/", holders: []string{"b: "}},
		"an unhealthy tenant comes first": {
			phase: "Progressing", tenants: "a/first/Pending/OutsideWindow b/first/Updating/ c/first/Updating/Unhealthy",
			holders:  []string{"c: berth describe c -n team", "b: ", "a: kubectl edit tenantcluster a -n team"},
			concerns: []string{"warning Unhealthy"},
		},
		"a later wave holds nothing": {
			phase: "Progressing", tenants: "a/first/Pending/OtherRollout b/rest/Pending/OutsideWindow", holders: []string{"a: berth rollout status"},
		},
		"halted": {
			phase: "Halted", conditions: "Stalled=True/RolloutHalted", tenants: "a/first/Skipped/Paused! b/first/Failed/Overdue! c/first/Pending/",
			holders: []string{"b: berth describe b -n team"}, concerns: []string{"warning RolloutHalted"},
		},
		"tenants stay behind": {
			phase: "Waiting", conditions: "Ready=False/TenantsBehind", tenants: "a/first/Skipped/Newer b/first/Skipped/Hibernated! c/first/Skipped/Paused!",
			holders: []string{"b: berth wake b -n team", "c: berth resume c -n team"}, concerns: []string{"warning TenantsBehind"},
		},
		"paused":          {phase: "Paused", tenants: "a/first/Pending/OutsideWindow"},
		"never looked at": {concerns: []string{"warning NotSeen"}},
	} {
		t.Run(name, func(t *testing.T) {
			rollout := &v1alpha1.FleetRollout{Status: v1alpha1.FleetRolloutStatus{Phase: c.phase, Wave: "first", Conditions: conditionsOf(c.conditions)}}
			for word := range strings.FieldsSeq(c.tenants) {
				word, behind := strings.CutSuffix(word, "!")
				parts := strings.Split(word, "/")
				rollout.Status.Tenants = append(rollout.Status.Tenants, v1alpha1.RolloutTenant{
					Namespace: "team", Name: parts[0], Wave: parts[1], State: v1alpha1.RolloutState(parts[2]), Reason: parts[3], Behind: behind,
				})
			}
			view := viewRollout(rollout, now)
			var holders []string
			for _, h := range view.Holders {
				holders = append(holders, h.Name+": "+h.Next.Command)
			}
			expect(t, c.holders, holders)
			expectConcerns(t, c.concerns, view.Concerns)
		})
	}
}

func TestPoolView(t *testing.T) {
	for name, c := range map[string]struct {
		ready, waiting    int32
		conditions, short string
		concerns          []string
	}{
		"full":                    {ready: 2, conditions: "Ready=True/Available"},
		"filling up":              {ready: 1, conditions: "Ready=True/Available Reconciling=True/Provisioning", short: "Provisioning"},
		"claims wait for a start": {waiting: 1, conditions: "Ready=False/Provisioning", short: "Provisioning", concerns: []string{"warning PoolEmpty"}},
		"claims wait for room":    {waiting: 1, conditions: "Ready=False/PoolFull", short: "PoolFull", concerns: []string{"warning PoolFull"}},
		"without a template": {
			conditions: "Ready=False/Pending Stalled=True/TemplateNotFound", short: "TemplateNotFound", concerns: []string{"warning TemplateNotFound"},
		},
		"never looked at": {short: "Berth's operator has not reported on it.", concerns: []string{"warning NotSeen"}},
	} {
		t.Run(name, func(t *testing.T) {
			pool := &v1alpha1.TenantPool{Spec: v1alpha1.TenantPoolSpec{Size: new(int32(2))}}
			pool.Status = v1alpha1.TenantPoolStatus{Ready: c.ready, Waiting: c.waiting, Conditions: conditionsOf(c.conditions)}
			for i, condition := range pool.Status.Conditions {
				pool.Status.Conditions[i].Message = condition.Reason
			}
			view := viewPool(pool, now)
			expect(t, c.short, view.Short)
			expectConcerns(t, c.concerns, view.Concerns)
		})
	}
}
