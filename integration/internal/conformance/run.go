// Package conformance runs upstream's conformance tests against a tenant of the sandbox.
package conformance

import (
	"encoding/xml"
	"errors"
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

// Run runs the tests whose names match focus, and fails t unless each of upstream's list that matches has passed.
func Run(t *testing.T, cluster *e2e.Cluster, focus string) {
	programs, source, err := program.Conformance(t.Context())
	e2e.Must(t, err)
	dir := t.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	e2e.Must(t, os.WriteFile(kubeconfig, cluster.Kubeconfig(t), 0o600))
	// Most tests wait most of the time. Ginkgo runs those marked as serial alone, at the end.
	ginkgo := exec.CommandContext(t.Context(), filepath.Join(programs, "ginkgo"), "--procs=10", "--no-color", "--silence-skips", "--timeout=150m",
		"--label-filter=Conformance", "--focus="+focus, "--output-dir="+dir, "--junit-report=report.xml",
		filepath.Join(programs, "e2e.test"), "--", "--kubeconfig="+kubeconfig, "--dump-logs-on-failure=false")
	ginkgo.Stdout, ginkgo.Stderr = os.Stdout, os.Stderr
	runErr := ginkgo.Run()

	passed, matches := passedIn(t, filepath.Join(dir, "report.xml")), regexp.MustCompile(focus)
	all := slices.DeleteFunc(conformanceTests(t, source), func(test struct{ Codename string }) bool { return !matches.MatchString(test.Codename) })
	t.Logf("%d of the %d conformance tests of Kubernetes %s that match %s passed", len(passed), len(all), program.KubernetesVersion, focus)
	e2e.Must(t, errors.Join(runErr, e2e.Same(true, len(passed) > 0), e2e.Same(len(all), len(passed)), e2e.Same(0, e2e.Restarts(cluster.Pods(t)))))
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
