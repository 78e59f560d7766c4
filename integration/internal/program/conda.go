package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/progress"
)

// Rclone returns the path of the tests' S3 server.
func Rclone(ctx context.Context) (string, error) { return Conda(ctx, "rclone", "1.73.3") }

// Conda returns the path of a program that conda-forge has under its own name. Without micromamba it is the one on PATH.
func Conda(ctx context.Context, name, version string) (string, error) {
	if !hasMicromamba() {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%w; put %s %s on PATH, or install micromamba to have it fetched", err, name, version)
		}
		return path, nil
	}
	dir, err := cache.Entry(ctx, releaseKey(name, version), func(dir string) error {
		return fromConda(ctx, dir, []string{name}, name+"="+version)
	})
	return filepath.Join(dir, name), err
}

func hasMicromamba() bool {
	_, err := exec.LookPath("micromamba")
	return err == nil
}

// fromConda keeps only the named programs, which load nothing from their environment.
func fromConda(ctx context.Context, dir string, programs []string, packages ...string) error {
	wanted := strings.Join(packages, " ")
	progress.Printf("Fetching %s from conda-forge", wanted)
	env := filepath.Join(dir, "env")
	args := append([]string{"create", "--yes", "--quiet", "--prefix", env, "--override-channels", "--channel", "conda-forge"}, packages...)
	if out, err := exec.CommandContext(ctx, "micromamba", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("fetch %s: micromamba: %w; take it off PATH to use the official downloads\n%s", wanted, err, out)
	}
	for _, name := range programs {
		if err := os.Rename(filepath.Join(env, "bin", name), filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("take %s from %s: %w", name, wanted, err)
		}
	}
	return os.RemoveAll(env)
}
