//go:build e2e

// Package prometheus_test has the Prometheus Operator run a Prometheus with the chart's ServiceMonitor and rules.
package prometheus_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	tools         = "prometheusoperator"
	version       = "2.34.0"
	serverImage   = "localhost/prometheus:sandbox"
	reloaderImage = "localhost/prometheus-config-reloader:sandbox"
)

// It is in another namespace than Berth, and selects by a label, as in the usual charts.
const server = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: prometheus, namespace: default}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: prometheus}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: prometheus, namespace: default}]
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main, namespace: default}
spec:
  image: %s
  version: v%s
  serviceAccountName: prometheus
  evaluationInterval: 5s
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector: {matchLabels: {release: main}}
  ruleNamespaceSelector: {}
  ruleSelector: {matchLabels: {release: main}}
`

func TestMain(m *testing.M) { e2e.Suite{Prepare: loadImages}.Main(m) }

func loadImages(ctx context.Context, box *sandbox.Sandbox) error {
	programs, toolsErr := program.Tools(ctx, tools)
	// Debian's cannot discover targets in Kubernetes.
	prometheus, err := program.Conda(ctx, "prometheus", version)
	if err := errors.Join(toolsErr, err); err != nil {
		return err
	}
	for reference, path := range map[string]string{serverImage: prometheus, reloaderImage: filepath.Join(programs, "prometheus-config-reloader")} {
		name := "/bin/" + filepath.Base(path)
		err = errors.Join(err, box.Management().LoadImage(ctx, image.Spec{Reference: reference, Entrypoint: []string{name}, Files: map[string]string{name: path}}))
	}
	return err
}

func TestPrometheusOperator(t *testing.T) {
	programs, err := program.Tools(t.Context(), tools)
	e2e.Must(t, err)
	source, err := program.ToolSource(t.Context(), tools, "github.com/prometheus-operator/prometheus-operator")
	e2e.Must(t, err)
	e2e.ApplyCRDs(t, filepath.Join(source, "example", "prometheus-operator-crd"))
	e2e.Daemon(t, filepath.Join(programs, "operator"), "--web.listen-address=127.0.0.1:0", "--prometheus-config-reloader="+reloaderImage)
	e2e.Must(t, e2e.UpgradeChart("--reuse-values", "--set-json", `monitoring={
		"serviceMonitor": {"enabled": true, "interval": "10s", "labels": {"release": "main"}},
		"tenants": {"enabled": true, "interval": "15s"}, "rules": {"enabled": true, "labels": {"release": "main"}}}`))
	e2e.Apply(t, server, serverImage, version)
	e2e.Create(t, e2e.Namespace(t, "watched"), "blue").AwaitReady(t)

	t.Log("both paths are scraped, and a tenant's series keep the tenant's namespace")
	await(t, `sum(up{job="berth"})`, "2")
	await(t, `berth_tenant_phase{namespace="watched", tenant="blue", phase="Ready"}`, "1")
	await(t, `berth_apiserver_up{namespace="watched", tenant="blue"}`, "1")

	t.Log("every rule is loaded and evaluated, and none finds fault with a healthy fleet")
	alerts, err := os.ReadFile("../../helm/berth/files/alerts.yaml")
	e2e.Must(t, err)
	e2e.Eventually(t, "the rules", func() error {
		var answer struct{ Groups []struct{ Rules []rule } }
		err := ask(t, "rules", &answer)
		var got []rule
		for _, group := range answer.Groups {
			got = append(got, group.Rules...)
		}
		return errors.Join(err, e2e.Same(slices.Repeat([]rule{{"ok", "inactive"}}, strings.Count(string(alerts), "- alert:")), got))
	})

	t.Log("the rules see that the operator is gone")
	e2e.Kubectl(t, "scale", "deployment", "-n", e2e.System, "-l", "app.kubernetes.io/component=operator", "--replicas=0")
	await(t, `count(ALERTS{alertname="BerthOperatorDown"})`, "1")
	e2e.Kubectl(t, "scale", "deployment", "-n", e2e.System, "-l", "app.kubernetes.io/component=operator", "--replicas=1")
}

type rule struct{ Health, State string }

// ask decodes the data of an answer of Prometheus' API.
func ask(t *testing.T, path string, data any) error {
	pods := e2e.Pods(t, "default", client.MatchingLabels{"prometheus": "main"})
	if len(pods) == 0 || pods[0].Status.PodIP == "" {
		return errors.New("no pod of Prometheus runs")
	}
	page, err := e2e.Fetch(t.Context(), "http://"+pods[0].Status.PodIP+":9090/api/v1/"+path)
	return errors.Join(err, json.Unmarshal([]byte(page), &struct{ Data any }{data}))
}

// await waits until an expression has one series, of that value.
func await(t *testing.T, expression, want string) {
	t.Helper()
	e2e.Eventually(t, expression, func() error {
		var answer struct {
			Result []struct{ Value [2]json.Number }
		}
		if err := errors.Join(ask(t, "query?query="+url.QueryEscape(expression), &answer), e2e.Same(1, len(answer.Result))); err != nil {
			return err
		}
		return e2e.Same(want, answer.Result[0].Value[1].String())
	})
}
