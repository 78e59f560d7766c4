//go:build e2e

// Package release_test installs Berth as a stranger would, from the files of a release alone.
package release_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/project"
)

func TestReleaseOfAClone(t *testing.T) {
	ctx, clone, files := t.Context(), filepath.Join(t.TempDir(), "clone"), filepath.Join(t.TempDir(), "files")
	run := func(dir string, cmd *exec.Cmd) string {
		t.Helper()
		var stderr bytes.Buffer
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
		}
		return string(out)
	}
	checkout, err := program.Checkout()
	e2e.Must(t, err)
	run(checkout, exec.CommandContext(ctx, "git", "clone", "--quiet", "file://"+checkout, clone))
	run(clone, exec.CommandContext(ctx, "make", "dist", "PLATFORMS=linux/"+runtime.GOARCH, "NODE_VERSIONS="+project.DefaultKubernetesVersion))
	e2e.Must(t, errors.Join(os.Rename(filepath.Join(clone, "dist"), files), os.RemoveAll(clone)))
	run(files, exec.CommandContext(ctx, "sha256sum", "--check", "--strict", "SHA256SUMS"))

	e2e.Must(t, sandbox.Down(ctx, "e2e"))
	box, err := sandbox.Up(ctx, "e2e")
	e2e.Must(t, err)
	name := "berth-" + project.Build().Version
	berth := filepath.Join(files, name+"-linux-"+runtime.GOARCH)
	e2e.Must(t, box.LoadArchive(ctx, berth+".image.tar"))
	run(files, box.Command(ctx, "helm", "install", "berth", name+".tgz", "--namespace", "berth-system", "--create-namespace", "--wait"))
	run(files, box.Command(ctx, berth, "create", "blue"))
	run(files, box.Command(ctx, berth, "check"))
	e2e.Must(t, os.WriteFile(filepath.Join(files, "blue"), []byte(run(files, box.Command(ctx, berth, "kubeconfig", "blue"))), 0o600))
	e2e.Must(t, e2e.Same("configmap/proof created\n", run(files, box.Command(ctx, "kubectl", "--kubeconfig=blue", "create", "configmap", "proof"))))

	// A release's node holds no image of upstream's, which the sandbox cannot pull. So this ends with a Ready node that runs its own pause image.
	nodes := "-" + project.Build().Version + "-" + project.DefaultKubernetesVersion + "-linux-" + runtime.GOARCH + ".image.tar"
	if runtime.GOARCH == "amd64" {
		run(files, exec.CommandContext(ctx, "tar", "--list", "--file", "berth-microvm"+nodes, "manifest.json"))
	}
	e2e.Must(t, box.LoadArchive(ctx, filepath.Join(files, "berth-node"+nodes)))
	_, err = box.Kubectl(ctx, `---
{apiVersion: berth.dev/v1alpha1, kind: TenantPolicy, metadata: {name: all}, spec: {allowPrivilegedWorkers: true}}
---
{apiVersion: berth.dev/v1alpha1, kind: NodePool, metadata: {name: blue}, spec: {clusterName: blue, pods: {}}}`, "apply", "--filename=-")
	e2e.Must(t, err)
	run(files, box.Command(ctx, "kubectl", "wait", "nodepool/blue", "--for=condition=Ready", "--timeout=3m"))
	run(files, box.Command(ctx, "kubectl", "--kubeconfig=blue", "run", "proof", "--image", nodeprotocol.PauseImage))
	run(files, box.Command(ctx, "kubectl", "--kubeconfig=blue", "wait", "pod/proof", "--for=condition=Ready", "--timeout=3m"))
}
