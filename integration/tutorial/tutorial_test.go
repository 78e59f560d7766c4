//go:build e2e

// Package tutorial_test runs the commands of docs/tutorial.md: one tenant's whole life, with a worker.
package tutorial_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const older = "v1.33.4"

func TestMain(m *testing.M) { e2e.Suite{Versions: []string{older}, OnlyImage: true}.Main(m) }

var (
	block    = regexp.MustCompile("(?s)```sh\n(.*?)```")
	variable = regexp.MustCompile(`(?m)^(\w+)=`)
)

// shows has, for a piece of a block, what the text says that the block prints.
var shows = map[string][]string{
	"berth check":        {"ok", "Operator"},
	"get namespaces":     {"kube-system"},
	"berth describe":     {"NodesReady", "NoNodes"},
	"logs hello":         {"Hello from blue"},
	"--plan":             {"no kubelet blocks it", "Server Version: v1.34.3"},
	"berth backup":       {"first"},
	"berth restore":      {"Keep me"},
	"berth get --delete": {"blue"},
}

func TestTutorial(t *testing.T) {
	checkout, err := program.Checkout()
	e2e.Must(t, err)
	text, err := os.ReadFile(filepath.Join(checkout, "docs", "tutorial.md"))
	e2e.Must(t, err)
	blocks, dir := block.FindAllStringSubmatch(string(text), -1), t.TempDir()
	s3, worker, blue := e2e.StartS3(t), e2e.Worker(t, "worker-1", older), (*e2e.Tenant)(nil)
	e2e.Must(t, errors.Join(
		os.Symlink(filepath.Join(checkout, "helm"), filepath.Join(dir, "helm")),
		// The sandbox's hosts come with a network, so the plugin is simulated.
		os.WriteFile(filepath.Join(dir, "cni.yaml"), []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: simulated-cni}\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "s3.env"), fmt.Appendf(nil, "AWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\n", e2e.S3AccessKey, e2e.S3SecretKey), 0o600),
	))
	image, tag, _ := strings.Cut(e2e.Image(), ":")
	values := map[string]string{
		"IMAGE": image, "TAG": tag, "WORKER": worker.Name, "CNI": "cni.yaml", "BUSYBOX": sandbox.BusyboxImage,
		"S3_URL": s3.Endpoint, "S3_BUCKET": e2e.S3Bucket, "S3_CREDENTIALS": "s3.env",
	}
	for _, name := range variable.FindAllStringSubmatch(blocks[0][1], -1) {
		t.Setenv(name[1], values[name[1]])
	}

	unseen := maps.Clone(shows)
	for _, match := range blocks[1:] {
		commands, joins := match[1], strings.Contains(match[1], "ssh ")
		if joins {
			blue = e2e.Follow(t, "default", "blue")
			spec := v1alpha1.TenantClusterSpec{}
			e2e.ForWorkers(&spec)
			blue.Edit(t, `{"addons": {"kubeProxy": {"config": %s}}}`, spec.Addons.KubeProxy.Config.Raw)
			blue.AwaitSettled(t)
		}
		t.Log("\n" + commands)
		// The worker has no sshd, so ssh prints what it is given, and the test runs that there.
		shell := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", "ssh() { cat; }\n"+commands)
		var stderr bytes.Buffer
		shell.Dir, shell.Stderr = dir, &stderr
		out, err := shell.Output()
		if err != nil {
			t.Fatalf("%v\n%s%s", err, out, &stderr)
		}
		if joins {
			// The preflight checks would judge the machine, not the host.
			_, err = worker.Run(t.Context(), "sh", "-c", strings.TrimSpace(string(out))+" --ignore-preflight-errors=all")
			e2e.Must(t, err)
		}
		for piece, parts := range shows {
			if strings.Contains(commands, piece) {
				e2e.Must(t, e2e.Mentions(string(out), parts...))
				delete(unseen, piece)
			}
		}
		if strings.Contains(commands, "berth restore") {
			blue.Enter(t).AwaitOutput(t, "Hello from blue", "logs", "hello")
		}
	}
	e2e.Must(t, errors.Join(
		e2e.Same(0, len(unseen)),
		e2e.Same(1, len(s3.Locations(t))),
		e2e.Same("", e2e.Kubectl(t, "get", "tenantclusters,deletedtenants", "-A", "-o", "name")),
		e2e.Same(e2e.Traces{}, e2e.DialStore(t, "default").Traces(t, blue.Status.ID)),
	))
}
