package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"berth.dev/berth/integration/internal/progress"
)

const kubernetesModule = "k8s.io/kubernetes"

var staging = regexp.MustCompile(`=> \./staging/src/(\S+)`)

// KubernetesSource returns the folder of a version's source.
func KubernetesSource(ctx context.Context, number string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", kubernetesModule+"@v"+number)
	cmd.Dir = os.TempDir()
	out, err := cmd.Output()
	var found struct{ Dir string }
	if err := errors.Join(err, json.Unmarshal(out, &found)); err != nil {
		return "", fmt.Errorf("download the source of Kubernetes %s: %w\n%s", number, err, out)
	}
	return found.Dir, nil
}

// fromSource runs "go build" or "go test -c" on packages of a Kubernetes version, with that version's own dependencies, into dir.
// The module lacks its staging folder, so the published modules of the same release take that place.
func fromSource(ctx context.Context, dir, number, verb string, packages ...string) error {
	source, err := KubernetesSource(ctx, number)
	if err != nil {
		return err
	}
	mod, modErr := os.ReadFile(filepath.Join(source, "go.mod"))
	sum, sumErr := os.ReadFile(filepath.Join(source, "go.sum"))
	text := strings.Replace(string(mod), "module "+kubernetesModule, "module build\nrequire "+kubernetesModule+" v"+number, 1)
	text = staging.ReplaceAllString(text, "=> $1 v0"+strings.TrimPrefix(number, "1"))
	module := filepath.Join(dir, "module")
	err = errors.Join(modErr, sumErr, os.Mkdir(module, 0o755),
		os.WriteFile(filepath.Join(module, "go.mod"), []byte(text), 0o644), os.WriteFile(filepath.Join(module, "go.sum"), sum, 0o644))
	if err != nil {
		return err
	}
	flags := "-ldflags=-s -w"
	for _, stamp := range []string{"gitVersion=v" + number, "gitMajor=1", "gitMinor=" + strings.Split(number, ".")[1]} {
		flags += " -X k8s.io/component-base/version." + stamp + " -X k8s.io/client-go/pkg/version." + stamp
	}
	progress.Printf("Building %d programs of Kubernetes %s (once; this takes about ten minutes)", len(packages), number)
	args := append(strings.Fields(verb), "-mod=mod", "-buildvcs=false", "-trimpath", flags, "-o", dir+"/")
	cmd := exec.CommandContext(ctx, "go", append(args, packages...)...)
	cmd.Dir, cmd.Env = module, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build Kubernetes %s: %w\n%s", number, err, out)
	}
	return os.RemoveAll(module)
}
