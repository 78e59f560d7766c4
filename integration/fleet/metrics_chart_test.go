//go:build e2e

package fleet_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
)

const allMonitoring = "monitoring: {serviceMonitor: {enabled: true}, tenants: {enabled: true}, rules: {enabled: true}, grafana: {enabled: true}}"

type alertRule struct {
	Alert       string            `json:"alert"`
	Expr        string            `json:"expr"`
	For         string            `json:"for"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type ruleFile struct {
	Groups []struct {
		Name  string      `json:"name"`
		Rules []alertRule `json:"rules"`
	} `json:"groups"`
}

type scrapeEndpoint struct {
	Port, Path, Interval string
	HonorLabels          bool
	Authorization        scrapeAuthorization
	Relabelings          []relabeling
}

type relabeling struct{ TargetLabel, Replacement string }

type scrapeAuthorization struct{ Credentials struct{ Name, Key string } }

// monitoringChart is what the chart renders for monitoring.
type monitoringChart struct {
	// Objects holds the metadata, by kind.
	Objects   map[string]metav1.ObjectMeta
	Endpoints []scrapeEndpoint
	Rules     ruleFile
	Grafana   string
	// Flag is the operator's --tenant-metrics-interval.
	Flag string
}

func (c monitoringChart) alerts() (all []alertRule) {
	for _, group := range c.Rules.Groups {
		all = append(all, group.Rules...)
	}
	return all
}

func inCheckout(t *testing.T, path string) string {
	t.Helper()
	checkout, err := program.Checkout()
	e2e.Must(t, err)
	return filepath.Join(checkout, path)
}

func renderChart(t *testing.T, dir, values string) (monitoringChart, error) {
	t.Helper()
	helm, err := program.Helm(t.Context())
	e2e.Must(t, err)
	var problems bytes.Buffer
	command := exec.CommandContext(t.Context(), helm, "template", "berth", dir, "--namespace", e2e.System, "--kube-version", "1.32.0", "--values", "-")
	command.Stdin, command.Stderr = strings.NewReader(values), &problems
	text, err := command.Output()
	if err != nil {
		return monitoringChart{}, fmt.Errorf("%w: %s", err, &problems)
	}
	chart := monitoringChart{Objects: map[string]metav1.ObjectMeta{}}
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		if _, rest, found := strings.Cut(document, "- --tenant-metrics-interval="); found {
			chart.Flag, _, _ = strings.Cut(rest, "\n")
		}
		if !strings.Contains(document, "templates/monitoring.yaml") {
			continue
		}
		var object struct {
			Kind     string
			Metadata metav1.ObjectMeta
			Data     map[string]string
			Spec     json.RawMessage
		}
		e2e.Must(t, yaml.Unmarshal([]byte(document), &object))
		switch chart.Objects[object.Kind] = object.Metadata; object.Kind {
		case "ServiceMonitor":
			e2e.Must(t, json.Unmarshal(object.Spec, &struct{ Endpoints *[]scrapeEndpoint }{&chart.Endpoints}))
		case "PrometheusRule":
			e2e.Must(t, yaml.UnmarshalStrict(object.Spec, &chart.Rules))
		case "ConfigMap":
			chart.Grafana = object.Data["berth.json"]
		}
	}
	return chart, nil
}

func renderMonitoring(t *testing.T, values string) monitoringChart {
	t.Helper()
	chart, err := renderChart(t, inCheckout(t, "helm/berth"), values)
	e2e.Must(t, err)
	return chart
}

func TestMonitoringIsOptIn(t *testing.T) {
	e2e.Must(t, e2e.Same(monitoringChart{Objects: map[string]metav1.ObjectMeta{}}, renderMonitoring(t, "")))
}

func TestMonitoringValues(t *testing.T) {
	chart := renderMonitoring(t, `
monitoring:
  serviceMonitor: {enabled: true, interval: 15s, labels: {release: a}}
  tenants: {enabled: true, interval: 45s}
  rules: {enabled: true, labels: {release: b}, alertLabels: {team: c}, disabled: [BerthRolloutHalted], runbookURL: "https://example.com/help"}
  grafana: {enabled: true, namespace: graphs, labels: {grafana_dashboard: "d"}, annotations: {folder: e}}`)
	var token scrapeAuthorization
	token.Credentials.Name, token.Credentials.Key = "berth-metrics", "token"
	first, grafana := chart.alerts()[0], chart.Objects["ConfigMap"]
	e2e.Must(t, errors.Join(
		e2e.Same([]scrapeEndpoint{
			{"http", "/metrics", "15s", true, token, nil}, {"http", "/metrics/tenants", "45s", true, token, []relabeling{{"metrics_path", "/metrics/tenants"}}},
		}, chart.Endpoints),
		e2e.Same([]string{"45s", "a", "b", "graphs", "d", "e", "https://example.com/help#operatordown"}, []string{
			chart.Flag, chart.Objects["ServiceMonitor"].Labels["release"], chart.Objects["PrometheusRule"].Labels["release"],
			grafana.Namespace, grafana.Labels["grafana_dashboard"], grafana.Annotations["folder"], first.Annotations["runbook_url"]}),
		e2e.Same(map[string]string{"severity": "critical", "team": "c"}, first.Labels),
		e2e.Same(len(renderMonitoring(t, allMonitoring).alerts())-1, len(chart.alerts())),
	))
}

func TestMonitoringRefusesBadValues(t *testing.T) {
	for values, cause := range map[string]string{
		"servicemonitor: {enabled: true}":              "servicemonitor",
		"serviceMonitor: {interval: 30}":               "interval",
		"serviceMonitor: {labels: {release: 1}}":       "release",
		"tenants: {enabled: 'yes'}":                    "enabled",
		"tenants: {interval: 1s}":                      "interval",
		"tenants: {interval: 10m}":                     "interval",
		"rules: {alertLabels: {a-b: c}}":               "a-b",
		"rules: {runbookURL: 'help#top'}":              "runbookURL",
		"rules: {enabled: true, disabled: [BerthOff]}": `there is no alert "BerthOff"`,
		"grafana: {namespace: Graphs}":                 "namespace",
	} {
		_, err := renderChart(t, inCheckout(t, "helm/berth"), "monitoring: {"+values+"}")
		if err := e2e.Refused(err, cause); err != nil {
			t.Errorf("%s: %v", values, err)
		}
	}
}
