package program

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"berth.dev/berth/integration/internal/progress"
)

// fromDebian unpacks a package into dir.
func fromDebian(ctx context.Context, dir, name string) error {
	return unpackDebian(ctx, dir, name, func(string) []string { return []string{"download", name} })
}

// DebianRoot unpacks packages, and all that they depend on, into dir. It runs none of their scripts, and so needs no root.
// Each package's record goes to var/lib/dpkg/status.d, where scanners of images look for it.
func DebianRoot(ctx context.Context, dir string, packages ...string) error {
	return unpackDebian(ctx, dir, strings.Join(packages, " "), func(downloads string) []string {
		args := []string{"install", "--yes", "--download-only", "--no-install-recommends"}
		for _, option := range []string{
			"Dir::State::status=/dev/null", "Dir::State::extended_states=/dev/null", "Dir::Cache::archives=" + downloads,
			"Dir::Cache::pkgcache=", "Dir::Cache::srcpkgcache=", "Debug::NoLocking=1",
		} {
			args = append(args, "-o", option)
		}
		return append(args, packages...)
	})
}

func unpackDebian(ctx context.Context, dir, what string, aptArgs func(downloads string) []string) error {
	progress.Printf("Fetching %s with apt-get", what)
	downloads, records := filepath.Join(dir, "downloads"), filepath.Join(dir, "var", "lib", "dpkg", "status.d")
	if err := errors.Join(os.MkdirAll(filepath.Join(downloads, "partial"), 0o755), os.MkdirAll(records, 0o755)); err != nil {
		return err
	}
	run := func(name string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, name, args...)
		cmd.Dir = downloads
		out, err := cmd.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
		return out, err
	}
	if _, err := run("apt-get", aptArgs(downloads)...); err != nil {
		// The lists may be missing or old. One unreachable source fails the update, though the others may be enough.
		_, update := run("apt-get", "update")
		if _, err := run("apt-get", aptArgs(downloads)...); err != nil {
			return errors.Join(err, update)
		}
	}
	archives, err := filepath.Glob(filepath.Join(downloads, "*.deb"))
	if len(archives) == 0 {
		return errors.Join(fmt.Errorf("apt-get gave no archive for %s", what), err)
	}
	for _, archive := range archives {
		name, _, _ := strings.Cut(filepath.Base(archive), "_")
		record, recordErr := run("dpkg-deb", "--field", archive)
		_, err := run("dpkg-deb", "--extract", archive, dir)
		if err := errors.Join(recordErr, err, os.WriteFile(filepath.Join(records, name), record, 0o644)); err != nil {
			return err
		}
	}
	return os.RemoveAll(downloads)
}
