package program

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"berth.dev/berth/integration/internal/cache"
)

// RcloneVersion is that of the tests' S3 server.
const RcloneVersion = "1.73.3"

// Rclone returns the path of rclone. Without micromamba it is the one on PATH.
func Rclone(ctx context.Context) (string, error) {
	if !hasMicromamba() {
		path, err := exec.LookPath("rclone")
		if err != nil {
			return "", fmt.Errorf("the tests' S3 server is rclone: %w; put rclone %s on PATH, or install micromamba to have it fetched", err, RcloneVersion)
		}
		return path, nil
	}
	dir, err := cache.Entry(ctx, releaseKey("rclone", RcloneVersion), func(dir string) error {
		return fromConda(ctx, dir, []string{"rclone"}, "rclone="+RcloneVersion)
	})
	return filepath.Join(dir, "rclone"), err
}
