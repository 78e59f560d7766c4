//go:build e2e

package capi_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// manager is one of Cluster API's own providers.
type manager struct {
	program, source, label, components, namespace string
}

var managers = []manager{
	{"core", "core", "cluster-api", "core-components.yaml", "capi-system"},
	{"kubeadm", "bootstrap/kubeadm", "bootstrap-kubeadm", "bootstrap-components.yaml", "capi-kubeadm-bootstrap-system"},
}

func (m manager) image() string { return "localhost/" + m.label + ":v" + program.ClusterAPIVersion }

func loadManagers(ctx context.Context, box *sandbox.Sandbox) error {
	programs, err := program.Tools(ctx, "clusterapi")
	for i := 0; err == nil && i < len(managers); i++ {
		files := map[string]string{"/manager": filepath.Join(programs, managers[i].program)}
		err = box.Management().LoadImage(ctx, image.Spec{Reference: managers[i].image(), Files: files})
	}
	return err
}

func configDir() string { return filepath.Join(filepath.Dir(e2e.Sandbox.Kubeconfig()), "clusterctl") }

func clusterctl(t *testing.T, args ...string) string {
	t.Helper()
	programs, err := program.Tools(t.Context(), "clusterapi")
	e2e.Must(t, err)
	cmd := exec.CommandContext(t.Context(), filepath.Join(programs, "clusterctl"), append(args, "--config", filepath.Join(configDir(), "clusterctl.yaml"))...)
	cmd.Env = append(cmd.Environ(), "CLUSTERCTL_DISABLE_VERSIONCHECK=true", "CLUSTER_TOPOLOGY=true", "XDG_CONFIG_HOME="+configDir())
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("clusterctl %s: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

// install runs clusterctl init, unless it has been run. It first proves that Berth, which is running by now, has no controller for the kinds.
func install(t *testing.T) {
	t.Helper()
	if e2e.Kubectl(t, "get", "crd", "clusters.cluster.x-k8s.io", "--ignore-not-found", "-o", "name") != "" {
		return
	}
	early := &infrav1.BerthCluster{ObjectMeta: e2e.Named(e2e.Namespace(t, "early"), "early")}
	early.Spec.ControlPlaneEndpoint.Host = "api.example.com"
	e2e.Must(t, e2e.Management.Create(t.Context(), early))
	writeRepositories(t)
	startCertManager(t)
	operator := e2e.OperatorPods(t)
	e2e.Must(t, errors.Join(
		e2e.Same(6443, early.Spec.ControlPlaneEndpoint.Port),
		e2e.Same(nil, e2e.Get(t, early).Finalizers),
		e2e.Same(false, strings.Contains(e2e.OperatorPage(t, "/metrics"), `controller="berthcluster"`)),
	))

	version := ":v" + program.ClusterAPIVersion
	clusterctl(t, "init", "--core", "cluster-api"+version, "--bootstrap", "kubeadm"+version, "--control-plane", "berth", "--infrastructure", "berth")
	for _, m := range managers {
		e2e.Kubectl(t, "rollout", "status", "deployment", "-n", m.namespace, "--timeout=3m")
	}
	for _, kind := range []string{"cluster.x-k8s.io/v1beta2, kind: Cluster, spec: {topology: {classRef: {name: none}, version: v1.34.3}}",
		"bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfig"} {
		e2e.Eventually(t, "the webhooks", func() error {
			_, err := e2e.Sandbox.Kubectl(t.Context(), "---\n{metadata: {name: probe}, apiVersion: "+kind+"}", "create", "--dry-run=server", "--filename=-")
			return err
		})
	}
	await(t, early, "Ready=False/WaitingForOwner", "spec.infrastructureRef")
	e2e.Must(t, errors.Join(e2e.Same(operator[0].UID, e2e.OperatorPods(t)[0].UID), e2e.Same(0, e2e.Restarts(e2e.OperatorPods(t)))))
}

// writeRepositories lays out Berth's files as the docs say, and Cluster API's own manifests with only their images changed.
func writeRepositories(t *testing.T) {
	checkout, err := program.Checkout()
	e2e.Must(t, err)
	source, err := program.ToolSource(t.Context(), "clusterapi", "sigs.k8s.io/cluster-api")
	e2e.Must(t, err)
	config := "providers:\n"
	folder := func(name, kind, label, version, components string) string {
		dir := filepath.Join(configDir(), label, "v"+version)
		config += fmt.Sprintf("- {name: %s, type: %s, url: %s}\n", name, kind, filepath.Join(dir, components))
		e2e.Must(t, errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)))
		return dir
	}
	for label, kind := range map[string]string{"control-plane": "ControlPlaneProvider", "infrastructure": "InfrastructureProvider"} {
		e2e.Must(t, os.CopyFS(folder("berth", kind, label+"-berth", project.Build().Version, label+"-components.yaml"),
			os.DirFS(filepath.Join(checkout, "clusterctl"))))
	}
	metadata, err := os.ReadFile(filepath.Join(source, "metadata.yaml"))
	e2e.Must(t, err)
	for i, m := range managers {
		dir := folder(strings.TrimPrefix(m.label, "bootstrap-"), []string{"CoreProvider", "BootstrapProvider"}[i], m.label, program.ClusterAPIVersion, m.components)
		text := e2e.Kubectl(t, "kustomize", filepath.Join(source, m.source, "config", "default"))
		text = regexp.MustCompile(`gcr.io/k8s-staging-cluster-api/\S+`).
			ReplaceAllString(strings.ReplaceAll(text, "imagePullPolicy: Always", "imagePullPolicy: Never"), m.image())
		e2e.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, m.components), []byte(text), 0o644),
			os.WriteFile(filepath.Join(dir, "metadata.yaml"), metadata, 0o644)))
	}
	e2e.Must(t, os.WriteFile(filepath.Join(configDir(), "clusterctl.yaml"), []byte(config), 0o644))
}

// startCertManager runs it until the test ends. When clusterctl finds its kinds served, it does not install another.
func startCertManager(t *testing.T) {
	programs, err := program.Tools(t.Context(), "clusterapi")
	e2e.Must(t, err)
	source, err := program.ToolSource(t.Context(), "clusterapi", "github.com/cert-manager/cert-manager")
	e2e.Must(t, err)
	e2e.ApplyCRDs(t, filepath.Join(source, "deploy", "crds"))
	e2e.Daemon(t, filepath.Join(programs, "cert-manager"))
}
