package program

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/progress"
)

var (
	mainModule = regexp.MustCompile(`(?m)^module berth\.dev/berth\s*$`)
	sourceFile = regexp.MustCompile(`\.go$|^go\.(mod|sum)$`)
)

// Checkout returns the top folder of the Berth checkout that holds the working
// directory.
func Checkout() (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		if mod, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil && mainModule.Match(mod) {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", fmt.Errorf("%s is not in a checkout of Berth; run this from one", start)
		}
	}
}

// Tool returns the path of the program built from the module
// integration/tools/<name>. A change to any of the module's files rebuilds it.
func Tool(ctx context.Context, name string) (string, error) {
	dir, err := buildOnce(ctx, filepath.Join("tools", name), ".")
	return filepath.Join(dir, name), err
}

// Konnectivity returns the path of Konnectivity's "server" or "agent". One call
// builds both.
func Konnectivity(ctx context.Context, name string) (string, error) {
	dir, err := Tools(ctx, "konnectivity")
	return filepath.Join(dir, name), err
}

// Workload returns the path of the program built from integration/cmd/workload.
func Workload(ctx context.Context) (string, error) {
	dir, err := buildOnce(ctx, filepath.Join("cmd", "workload"), ".")
	return filepath.Join(dir, "workload"), err
}

// buildOnce returns a folder with the programs that pattern names in a folder of
// integration. Only that folder's own files decide whether they are current.
func buildOnce(ctx context.Context, folder, pattern string) (string, error) {
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	source, name := filepath.Join(checkout, "integration", folder), filepath.Base(folder)
	var contents [][]byte
	err = filepath.WalkDir(source, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && sourceFile.MatchString(filepath.Base(path)) {
			var content []byte
			content, err = os.ReadFile(path)
			contents = append(contents, content)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("read the source of %s: %w", name, err)
	}
	return cache.Entry(ctx, releaseKey(name, cache.Digest(contents...)), func(dir string) error {
		progress.Printf("Building %s (once; this can take a few minutes)", name)
		return build(ctx, dir, source, pattern)
	})
}

// Berth builds the checkout's main package and returns the program's bytes.
func Berth(ctx context.Context) ([]byte, error) {
	checkout, err := Checkout()
	if err != nil {
		return nil, err
	}
	path, err := cache.Path("programs", "berth-"+cache.Digest([]byte(checkout)))
	if err != nil {
		return nil, err
	}
	unlock, err := cache.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	// Go skips linking when its output is current, judging by the file's first
	// bytes. So it gets the last whole build, and never an interrupted one.
	draft := path + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return nil, err
	}
	if err := os.Rename(path, draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	progress.Printf("Building berth")
	if err := build(ctx, draft, checkout, "."); err != nil {
		return nil, err
	}
	if err := os.Rename(draft, path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func build(ctx context.Context, output, dir, pattern string) error {
	// Without VCS stamps, root can build a checkout that another user owns.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", output, pattern)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build in %s: %w\n%s", dir, err, out)
	}
	return nil
}
