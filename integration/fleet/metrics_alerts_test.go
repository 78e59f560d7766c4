//go:build e2e

package fleet_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
)

// alertCase has series that raise one alert, among others that come close and raise none.
type alertCase struct {
	// minute is when it first fires.
	minute int
	// series has a line for each: its name and labels, and its value or, after a plus, its growth in a minute.
	series  string
	labels  map[string]string
	summary string
}

var (
	ofBlue  = map[string]string{"namespace": "team", "tenant": "blue"}
	ofStore = map[string]string{"datastore": "a"}
)

// In the series, BLUE, GREEN and RED stand for the labels of three tenants.
var alertCases = map[string]alertCase{
	"BerthOperatorDown": {5, `berth_leader{pod="standby"} 0`, nil, "No replica of Berth's operator leads, so no tenant is watched or repaired."},
	"BerthReconcileErrors": {31, `
		berth_resource_errors_total{controller="host",reason="ReconcileError"} +1
		berth_resource_errors_total{controller="datastore",reason="ReconcileError"} 40
		berth_resource_errors_total{controller="tenantcluster",reason="Provisioning"} +1`,
		map[string]string{"controller": "host"}, "Passes of the controller host keep failing."},
	"BerthTenantDown": {5, `
		berth_tenant_condition{BLUE,condition="Ready",status="Unknown"} 1
		berth_tenant_phase{BLUE,phase="Degraded"} 1
		berth_tenant_condition{GREEN,condition="Ready",status="False"} 1
		berth_tenant_phase{GREEN,phase="Hibernated"} 1
		berth_tenant_condition{RED,condition="Ready",status="True"} 1
		berth_tenant_phase{RED,phase="Degraded"} 1`, ofBlue, "Tenant team/blue has stopped serving."},
	"BerthTenantStalled": {15, `
		berth_tenant_condition{BLUE,condition="Stalled",status="True",reason="KeysMissing"} 1
		berth_tenant_condition{GREEN,condition="Stalled",status="False",reason="NotStalled"} 1
		berth_tenant_condition{RED,condition="Stalled",status="True",reason="QuotaExceeded"} 1`,
		map[string]string{"namespace": "team", "tenant": "blue", "reason": "KeysMissing"}, "Tenant team/blue waits for someone to fix KeysMissing."},
	"BerthTenantOverdue": {5, `
		berth_tenant_condition{BLUE,condition="Ready",status="False",reason="ProvisioningFailed"} 1
		berth_tenant_condition{BLUE,condition="Stalled",status="True",reason="Overdue"} 1
		berth_tenant_condition{GREEN,condition="Ready",status="False",reason="Provisioning"} 1`,
		ofBlue, "Tenant team/blue does not finish its first start or its update."},
	"BerthTenantPodsUnavailable": {15, `
		berth_tenant_condition{BLUE,condition="Degraded",status="True"} 1
		berth_tenant_condition{GREEN,condition="Degraded",status="False"} 1`, ofBlue, "Tenant team/blue lacks control plane pods."},
	"BerthTenantNodesNotReady": {15, `
		berth_tenant_nodes{BLUE} 5
		berth_tenant_nodes_ready{BLUE} 3
		berth_tenant_nodes{GREEN} 0
		berth_tenant_nodes_ready{GREEN} 0`, ofBlue, "Tenant team/blue has Nodes that are not Ready: 2."},
	"BerthTenantQuotaNearlyUsed": {15, `
		berth_tenant_store_used_bytes{BLUE} 80
		berth_tenant_store_quota_bytes{BLUE} 100
		berth_tenant_store_used_bytes{GREEN} 79
		berth_tenant_store_quota_bytes{GREEN} 100
		berth_tenant_store_used_bytes{RED} 101
		berth_tenant_store_quota_bytes{RED} 100`, ofBlue, "Tenant team/blue uses 80% of its quota."},
	"BerthTenantQuotaExceeded": {5, `
		berth_tenant_condition{BLUE,condition="WithinQuota",status="False",reason="QuotaExceeded"} 1
		berth_tenant_condition{GREEN,condition="WithinQuota",status="True",reason="QuotaNearlyUsed"} 1`, ofBlue,
		"Tenant team/blue has used up its quota, and takes no more data."},
	"BerthTenantBackupBehind": {30, `
		berth_tenant_condition{BLUE,condition="BackupCurrent",status="False",reason="Overdue"} 1
		berth_tenant_condition{GREEN,condition="BackupCurrent",status="False",reason="Pending"} 1`, ofBlue,
		"The scheduled backup of tenant team/blue has failed or is overdue."},
	// The clock starts at 0. Blue's leaves of a year have 13 days left and red's 15; green's of a day are just due.
	"BerthTenantCertificateExpiring": {5, `
		berth_tenant_certificate_expiry_timestamp_seconds{BLUE,certificate="leaf"} 1123200
		berth_tenant_certificate_lifetime_seconds{BLUE} 31536000
		berth_tenant_certificate_expiry_timestamp_seconds{RED,certificate="leaf"} 1296000
		berth_tenant_certificate_lifetime_seconds{RED} 31536000
		berth_tenant_certificate_expiry_timestamp_seconds{GREEN,certificate="leaf"} 28800
		berth_tenant_certificate_lifetime_seconds{GREEN} 86400`, ofBlue, "The certificates of tenant team/blue are not being renewed."},
	"BerthTenantCAExpiring": {15, `
		berth_tenant_certificate_expiry_timestamp_seconds{BLUE,certificate="ca"} 5097600
		berth_tenant_certificate_expiry_timestamp_seconds{GREEN,certificate="ca"} 5270400`, ofBlue, "The CA of tenant team/blue ends within 60 days."},
	"BerthTenantPolicyViolated": {30, `
		berth_tenant_condition{BLUE,condition="WithinPolicy",status="False"} 1
		berth_tenant_condition{GREEN,condition="WithinPolicy",status="True"} 1`, ofBlue, "Tenant team/blue breaks a TenantPolicy."},
	"BerthTenantAPIErrors": {16, `
		berth_apiserver_requests_total{BLUE,code="5xx"} +10
		berth_apiserver_requests_total{BLUE,code="2xx"} +90
		berth_apiserver_requests_total{GREEN,code="5xx"} +4
		berth_apiserver_requests_total{GREEN,code="4xx"} +96
		berth_apiserver_requests_total{RED,code="5xx"} 0`, ofBlue, "Tenant team/blue fails 10% of its requests."},
	"BerthTenantAPISlow": {16, `
		berth_apiserver_request_duration_seconds_bucket{BLUE,kind="write",le="1"} +98
		berth_apiserver_request_duration_seconds_bucket{BLUE,kind="write",le="4"} +100
		berth_apiserver_request_duration_seconds_bucket{BLUE,kind="write",le="+Inf"} +100
		berth_apiserver_request_duration_seconds_bucket{GREEN,kind="write",le="1"} +995
		berth_apiserver_request_duration_seconds_bucket{GREEN,kind="write",le="4"} +1000
		berth_apiserver_request_duration_seconds_bucket{GREEN,kind="write",le="+Inf"} +1000`, ofBlue,
		"More than 1% of the writes to tenant team/blue take over a second."},
	"BerthDataStoreDown": {5, `
		berth_datastore_condition{datastore="a",condition="Ready",status="False",reason="DataStoreUnavailable"} 1
		berth_datastore_condition{datastore="b",condition="Ready",status="False",reason="Terminating"} 1`, ofStore, "DataStore a does not serve."},
	"BerthDataStoreDegraded": {15, `
		berth_datastore_condition{datastore="a",condition="Degraded",status="True"} 1
		berth_datastore_condition{datastore="b",condition="Degraded",status="False"} 1`, ofStore, "DataStore a lacks a member."},
	"BerthDataStoreSpaceLow": {10, `
		berth_datastore_condition{datastore="a",condition="SpaceAvailable",status="False"} 1
		berth_datastore_condition{datastore="b",condition="SpaceAvailable",status="Unknown"} 1`, ofStore, "DataStore a nears or has reached its limit."},
	"BerthRolloutHalted": {5, `
		berth_rollout_phase{rollout="a",phase="Halted"} 1
		berth_rollout_phase{rollout="b",phase="Paused"} 1`, map[string]string{"rollout": "a"}, "FleetRollout a has halted."},
}

// inputSeries has the leader change while each alert waits: the first ends in minute 3, and the second begins in minute 4.
func inputSeries(lines string) (inputs []map[string]string) {
	tenants := strings.NewReplacer("BLUE", `namespace="team",tenant="blue"`, "GREEN", `namespace="team",tenant="green"`, "RED", `namespace="other",tenant="blue"`)
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		series, value, _ := strings.Cut(strings.TrimSpace(tenants.Replace(line)), " ")
		if strings.HasPrefix(value, "+") {
			value = "0" + value
		} else {
			value += "+0"
		}
		for instance, values := range map[string]string{"first": value + "x2 stale", "second": "_ _ _ _ " + value + "x60"} {
			inputs = append(inputs, map[string]string{"series": strings.Replace(series, "{", `{instance="`+instance+`",`, 1), "values": values})
		}
	}
	return inputs
}

// promtoolTest expects the alert from its minute on and not before, and no other within an hour.
func (c alertCase) promtoolTest(rule alertRule) map[string]any {
	if rule.Alert != "BerthOperatorDown" {
		c.series += "\nberth_leader{pod=\"leader\"} 1"
	}
	labels := maps.Clone(rule.Labels)
	maps.Copy(labels, c.labels)
	firing := []any{
		map[string]any{"exp_labels": labels, "exp_annotations": map[string]string{"summary": c.summary, "runbook_url": rule.Annotations["runbook_url"]}},
	}
	return map[string]any{
		"name": rule.Alert, "interval": "1m", "input_series": inputSeries(c.series),
		"alert_rule_test": []map[string]any{
			{"alertname": rule.Alert, "eval_time": fmt.Sprint(c.minute-1, "m"), "exp_alerts": []any{}},
			{"alertname": rule.Alert, "eval_time": fmt.Sprint(c.minute, "m"), "exp_alerts": firing},
		},
		"promql_expr_test": []map[string]any{{
			"expr": `count by (alertname) (ALERTS{alertstate="firing"})`, "eval_time": "1h",
			"exp_samples": []map[string]any{{"labels": fmt.Sprintf("{alertname=%q}", rule.Alert), "value": 1}},
		}},
	}
}

func writeYAML(t *testing.T, dir, name string, content any) string {
	t.Helper()
	text, err := yaml.Marshal(content)
	e2e.Must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600)))
	return filepath.Join(dir, name)
}

func TestAlertsPassPromtool(t *testing.T) {
	chart, dir := renderMonitoring(t, allMonitoring), t.TempDir()
	var names []string
	var tests []map[string]any
	for _, rule := range chart.alerts() {
		names, tests = append(names, rule.Alert), append(tests, alertCases[rule.Alert].promtoolTest(rule))
	}
	e2e.Must(t, e2e.Same(slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(alertCases))))

	rules := writeYAML(t, dir, "rules.yaml", chart.Rules)
	cases := writeYAML(t, dir, "tests.yaml", map[string]any{"rule_files": []string{rules}, "evaluation_interval": "1m", "tests": tests})
	promtool, err := program.Prometheus(t.Context(), "promtool")
	e2e.Must(t, err)
	for _, args := range [][]string{{"check", "rules", rules}, {"test", "rules", cases}} {
		out, err := exec.CommandContext(t.Context(), promtool, args...).CombinedOutput()
		if err = errors.Join(err, e2e.Mentions(string(out), "SUCCESS")); err != nil {
			t.Errorf("promtool %s: %v\n%s", args[0], err, out)
		}
	}
}

func TestAlertsAreDocumented(t *testing.T) {
	help, helpErr := os.ReadFile(inCheckout(t, "docs/troubleshooting.md"))
	manual, manualErr := os.ReadFile(inCheckout(t, "docs/reference/metrics.md"))
	e2e.Must(t, errors.Join(helpErr, manualErr))
	var entries []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllSubmatch(help, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(string(heading[1])), "")
		entries = append(entries, "docs/troubleshooting.md#"+strings.ReplaceAll(words, " ", "-"))
	}
	for _, rule := range renderMonitoring(t, allMonitoring).alerts() {
		if url := rule.Annotations["runbook_url"]; !slices.Contains(entries, url) {
			t.Errorf("%s points to %s, which does not exist", rule.Alert, url)
		}
		if row := fmt.Sprintf("| `%s` | %s | %s |", rule.Alert, rule.Labels["severity"], rule.For); !strings.Contains(string(manual), row) {
			t.Errorf("docs/reference/metrics.md has no row %s", row)
		}
	}
}
