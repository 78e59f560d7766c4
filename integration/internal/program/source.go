package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/progress"
)

const kubernetesModule = "k8s.io/kubernetes"

var staging = regexp.MustCompile(`=> \./staging/src/(\S+)`)

// Conformance returns a folder with upstream's end-to-end tests as "e2e.test", "ginkgo" to run them and the programs of their images,
// and the folder of Kubernetes' source.
func Conformance(ctx context.Context) (programs, source string, err error) {
	programs, err = cache.Entry(ctx, releaseKey("conformance", KubernetesVersion), func(dir string) error {
		if err := fromSource(ctx, dir, KubernetesVersion, "test -vet=off -c", kubernetesModule+"/test/e2e"); err != nil {
			return err
		}
		return fromSource(ctx, dir, KubernetesVersion, "build",
			"github.com/onsi/ginkgo/v2/ginkgo", kubernetesModule+"/test/images/agnhost", kubernetesModule+"/test/images/nonewprivs", "k8s.io/sample-apiserver")
	})
	if err != nil {
		return "", "", err
	}
	source, err = moduleDir(ctx, os.TempDir(), kubernetesModule+"@v"+KubernetesVersion)
	return programs, source, err
}

// fromSource runs "go build" or "go test -c" on packages of a Kubernetes version, with that version's own dependencies, into dir.
// The module lacks its staging folder, so the published modules of the same release take that place.
func fromSource(ctx context.Context, dir, number, verb string, packages ...string) error {
	source, err := moduleDir(ctx, os.TempDir(), kubernetesModule+"@v"+number)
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
	progress.Printf("Building %s and more of Kubernetes %s (once; this can take ten minutes)", path.Base(packages[0]), number)
	args := append(strings.Fields(verb), "-mod=mod", "-buildvcs=false", "-trimpath", flags, "-o", dir+"/")
	cmd := exec.CommandContext(ctx, "go", append(args, packages...)...)
	cmd.Dir, cmd.Env = module, append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build Kubernetes %s: %w\n%s", number, err, out)
	}
	return os.RemoveAll(module)
}
