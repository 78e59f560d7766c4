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

var mainModule = regexp.MustCompile(`(?m)^module berth\.dev/berth\s*$`)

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
	checkout, err := Checkout()
	if err != nil {
		return "", err
	}
	module := filepath.Join(checkout, "integration", "tools", name)
	var sources [][]byte
	for _, file := range []string{"go.mod", "go.sum", "main.go"} {
		source, err := os.ReadFile(filepath.Join(module, file))
		if err != nil {
			return "", fmt.Errorf("read the module of %s: %w", name, err)
		}
		sources = append(sources, source)
	}
	dir, err := cache.Entry(ctx, releaseKey(name, cache.Digest(sources...)), func(dir string) error {
		progress.Printf("Building %s (once; this can take a few minutes)", name)
		return build(ctx, filepath.Join(dir, name), module)
	})
	return filepath.Join(dir, name), err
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
	if err := build(ctx, draft, checkout); err != nil {
		return nil, err
	}
	if err := os.Rename(draft, path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func build(ctx context.Context, output, module string) error {
	// Without VCS stamps, root can build a checkout that another user owns.
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", output, ".")
	cmd.Dir = module
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build in %s: %w\n%s", module, err, out)
	}
	return nil
}
