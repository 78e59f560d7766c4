//go:build e2e

package fleet_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
)

// prometheusServer is the URL of a real Prometheus.
type prometheusServer string

// startPrometheus scrapes each of the operator's pods as the chart's ServiceMonitor says, with the
// labels that the Prometheus Operator would give the targets. The suite prometheus runs that operator.
func startPrometheus(t *testing.T, chart monitoringChart) prometheusServer {
	t.Helper()
	var targets, jobs []map[string]any
	for _, pod := range e2e.OperatorPods(t) {
		targets = append(targets, map[string]any{
			"targets": []string{net.JoinHostPort(pod.Status.PodIP, "8080")}, "labels": map[string]string{"job": "berth", "namespace": pod.Namespace, "pod": pod.Name}})
	}
	for _, endpoint := range chart.Endpoints {
		credentials := endpoint.Authorization.Credentials
		token := e2e.Get(t, &corev1.Secret{ObjectMeta: e2e.Named(e2e.System, credentials.Name)}).Data[credentials.Key]
		var relabelings []map[string]string
		for _, rule := range endpoint.Relabelings {
			relabelings = append(relabelings, map[string]string{"target_label": rule.TargetLabel, "replacement": rule.Replacement})
		}
		// An interval shorter than the chart allows keeps the test short.
		jobs = append(jobs, map[string]any{
			"job_name": endpoint.Path, "metrics_path": endpoint.Path, "honor_labels": endpoint.HonorLabels, "scrape_interval": "2s",
			"authorization":  map[string]string{"credentials": string(token)},
			"static_configs": targets, "relabel_configs": relabelings})
	}
	dir := t.TempDir()
	config := writeYAML(t, dir, "prometheus.yaml", map[string]any{"scrape_configs": jobs})

	path, err := program.Prometheus(t.Context(), "prometheus")
	e2e.Must(t, err)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	e2e.Must(t, err)
	e2e.Must(t, free.Close())
	e2e.Daemon(t, path, "--config.file", config, "--storage.tsdb.path", dir, "--web.listen-address", free.Addr().String())
	return prometheusServer("http://" + free.Addr().String())
}

// values returns the values of an expression's series, sorted.
func (p prometheusServer) values(ctx context.Context, expression string) ([]string, error) {
	page, err := e2e.Fetch(ctx, string(p)+"/api/v1/query?query="+url.QueryEscape(expression))
	if err != nil {
		return nil, errors.Join(err, errors.New(page))
	}
	var answer struct {
		Data struct {
			Result []struct{ Value [2]json.Number }
		}
	}
	err = json.Unmarshal([]byte(strings.ReplaceAll(page, `"NaN"`, "-1")), &answer)
	var values []string
	for _, series := range answer.Data.Result {
		values = append(values, series.Value[1].String())
	}
	slices.Sort(values)
	return values, err
}

func (p prometheusServer) await(t *testing.T, expression string, want ...string) {
	t.Helper()
	e2e.Eventually(t, expression, func() error {
		got, err := p.values(t.Context(), expression)
		return errors.Join(err, e2e.Same(want, got))
	})
}

// grafanaQueries returns the expressions of the panels by title, with every variable set to All.
func grafanaQueries(t *testing.T, chart monitoringChart) map[string]string {
	t.Helper()
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
	}
	e2e.Must(t, json.Unmarshal([]byte(chart.Grafana), &dashboard))
	queries, all := map[string]string{}, strings.NewReplacer("$namespace", ".+", "$tenant", ".+")
	for _, panel := range dashboard.Panels {
		for i, target := range panel.Targets {
			queries[panel.Title+strings.Repeat("'", i)] = all.Replace(target.Expr)
		}
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			queries["$"+variable.Name] = all.Replace(regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).ReplaceAllString(variable.Query, "count by ($2) ($1)"))
		}
	}
	return queries
}

var (
	// notMetrics matches label matchers, ranges, groupings, functions and operators.
	notMetrics = regexp.MustCompile(`\{[^}]*\}|\[[^\]]*\]|(\w+ )?\b(by|on) \([^)]*\)|\w+\(|\b(and|or|unless)\b`)
	metricName = regexp.MustCompile(`\b[a-zA-Z_][\w:]*`)
)

func metricsIn(expression string) []string {
	return metricName.FindAllString(notMetrics.ReplaceAllString(expression, " "), -1)
}
