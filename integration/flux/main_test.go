//go:build e2e

// Package flux_test has Flux's source, kustomize and helm controllers install Berth and own a tenant.
package flux_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

const (
	older  = "v1.33.4"
	newest = "v1.34.3"
)

func TestMain(m *testing.M) {
	e2e.Suite{Versions: []string{older}, OnlyImage: true, Prepare: func(ctx context.Context, _ *sandbox.Sandbox) error {
		_, err := program.Tools(ctx, "flux")
		return err
	}}.Main(m)
}

// startFlux runs the controllers beside the test. They are cluster admins, as in Flux's own manifests.
func startFlux(t *testing.T) {
	programs, err := program.Tools(t.Context(), "flux")
	e2e.Must(t, err)
	flags := map[string][]string{
		"source-controller":    {"--storage-path", t.TempDir(), "--storage-addr=127.0.0.1:9090", "--storage-adv-addr=127.0.0.1:9090"},
		"kustomize-controller": {"--requeue-dependency=2s"},
		"helm-controller":      {"--requeue-dependency=2s"},
	}
	for name := range flags {
		source, err := program.ToolSource(t.Context(), "flux", "github.com/fluxcd/"+name)
		e2e.Must(t, err)
		e2e.ApplyCRDs(t, filepath.Join(source, "config", "crd", "bases"))
	}
	for name, own := range flags {
		e2e.Daemon(t, filepath.Join(programs, name), append(own, "--metrics-addr=0", "--health-addr=127.0.0.1:0")...)
	}
}

// repository is a Git repository that is served over HTTP.
type repository struct{ dir, url string }

func newRepository(t *testing.T) repository {
	git, err := exec.LookPath("git")
	e2e.Must(t, err)
	dir := t.TempDir()
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}})
	t.Cleanup(server.Close)
	r := repository{dir: dir, url: server.URL + "/.git"}
	r.git(t, "init", "--initial-branch=main")
	return r
}

func (r repository) git(t *testing.T, args ...string) string {
	t.Helper()
	settings := []string{"-C", r.dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}
	out, err := exec.CommandContext(t.Context(), "git", append(settings, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repository) write(t *testing.T, name, format string, args ...any) {
	t.Helper()
	path := filepath.Join(r.dir, name)
	e2e.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o644)))
}

func (r repository) commit(t *testing.T) {
	t.Helper()
	r.git(t, "add", "--all")
	r.git(t, "commit", "--message=change")
}

// awaitSync waits until Flux has applied the last commit anew, and finds all that is in it healthy.
func (r repository) awaitSync(t *testing.T) {
	t.Helper()
	head, request := r.git(t, "rev-parse", "HEAD"), rand.String(8)
	const fields = `jsonpath={.status.lastAppliedRevision} {.status.lastHandledReconcileAt} {.status.conditions[?(@.type=="Ready")]['status','message']}`
	for _, name := range []string{"platform", "tenants"} {
		e2e.Kubectl(t, "annotate", "--overwrite", "kustomization", name, "reconcile.fluxcd.io/requestedAt="+request)
		e2e.Eventually(t, "Kustomization "+name, func() error {
			time.Sleep(500 * time.Millisecond) // Each try is a process, and the cluster needs the cores.
			return e2e.Mentions(e2e.Kubectl(t, "get", "kustomization", name, "-o", fields), head+" "+request+" True")
		})
	}
}
