//go:build e2e

// Package conformance_test runs upstream's conformance tests against a tenant with two workers.
package conformance_test

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/project"
)

// focusVariable, if set, narrows the run to the tests that match it.
const focusVariable = "BERTH_CONFORMANCE_FOCUS"

func TestMain(m *testing.M) {
	e2e.Suite{Prepare: func(ctx context.Context, _ *sandbox.Sandbox) error {
		_, err := images(ctx)
		return err
	}}.Main(m)
}

func TestConformance(t *testing.T) {
	programs, source, err := program.Conformance(t.Context())
	e2e.Must(t, err)
	needed, err := images(t.Context())
	e2e.Must(t, err)
	cluster := e2e.Create(t, e2e.Namespace(t, "conformance"), "blue", e2e.ForWorkers).Enter(t)
	hosts := []*sandbox.Host{e2e.Worker(t, "w1", project.DefaultKubernetesVersion), e2e.Worker(t, "w2", project.DefaultKubernetesVersion)}
	for _, host := range hosts {
		for _, spec := range needed {
			e2e.Must(t, host.LoadImage(t.Context(), spec))
		}
	}
	cluster.Join(t, hosts...)
	cluster.AwaitCondition(t, "AddonsRunning=True/Available")

	dir, focus := t.TempDir(), os.Getenv(focusVariable)
	kubeconfig := filepath.Join(dir, "kubeconfig")
	e2e.Must(t, os.WriteFile(kubeconfig, cluster.Kubeconfig(t), 0o600))
	// Most tests wait most of the time. Ginkgo runs those marked as serial alone, at the end.
	ginkgo := exec.CommandContext(t.Context(), filepath.Join(programs, "ginkgo"), "--procs=10", "--no-color", "--silence-skips", "--timeout=150m",
		"--label-filter=Conformance", "--focus="+cmp.Or(focus, "."), "--output-dir="+dir, "--junit-report=report.xml",
		filepath.Join(programs, "e2e.test"), "--", "--kubeconfig="+kubeconfig, "--dump-logs-on-failure=false")
	ginkgo.Stdout, ginkgo.Stderr = os.Stdout, os.Stderr
	runErr := ginkgo.Run()

	passed := passedIn(t, filepath.Join(dir, "report.xml"))
	all := conformanceTests(t, source)
	t.Logf("%d of the %d conformance tests of Kubernetes %s passed", len(passed), len(all), program.KubernetesVersion)
	e2e.Must(t, errors.Join(runErr, e2e.Same(true, len(passed) > 0), e2e.Same(0, e2e.Restarts(cluster.Pods(t)))))
	if focus == "" {
		e2e.Must(t, e2e.Same(len(all), len(passed)))
	}
}

// conformanceTests reads upstream's list of them.
func conformanceTests(t *testing.T, source string) (all []struct{ Codename string }) {
	text, err := os.ReadFile(filepath.Join(source, "test", "conformance", "testdata", "conformance.yaml"))
	e2e.Must(t, errors.Join(err, yaml.Unmarshal(text, &all)))
	return all
}

func passedIn(t *testing.T, report string) (names []string) {
	var results struct {
		Cases []struct {
			Name   string `xml:"name,attr"`
			Status string `xml:"status,attr"`
		} `xml:"testsuite>testcase"`
	}
	text, err := os.ReadFile(report)
	e2e.Must(t, errors.Join(err, xml.Unmarshal(text, &results)))
	for _, result := range results.Cases {
		if result.Status == "passed" && strings.HasPrefix(result.Name, "[It]") {
			names = append(names, result.Name)
		}
	}
	return names
}
