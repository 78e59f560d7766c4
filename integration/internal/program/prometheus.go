package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"berth.dev/berth/integration/internal/cache"
)

// Prometheus returns the path of "prometheus" or "promtool": the one on PATH, or else Debian's.
// The package is unpacked and not installed, which would start a server. conda-forge's has no promtool.
func Prometheus(ctx context.Context, name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	dir, err := cache.Entry(ctx, releaseKey("prometheus", "debian"), func(dir string) error {
		if err := fromDebian(ctx, dir, "prometheus"); err != nil {
			return err
		}
		// Newer releases of Debian pack it apart.
		if _, err := os.Stat(filepath.Join(dir, "usr", "bin", "promtool")); err != nil {
			return fromDebian(ctx, dir, "promtool")
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch %s; put it on PATH: %w", name, err)
	}
	return filepath.Join(dir, "usr", "bin", name), nil
}
