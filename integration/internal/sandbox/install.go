package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
)

const berthRepository = "localhost/berth"

// InstallBerth builds the checkout, loads its image on the management host, and
// installs or upgrades the chart with helmArgs added. The image's tag is a hash of
// the program, so the operator restarts only if it has changed.
//
// From Inside, the build can use only Go modules that are already downloaded.
func (s *Sandbox) InstallBerth(ctx context.Context, helmArgs ...string) error {
	checkout, err := program.Checkout()
	if err != nil {
		return err
	}
	tag, err := s.loadBerth(ctx)
	if err != nil {
		return err
	}
	progress.Printf("Installing the chart with %s:%s", berthRepository, tag)
	args := []string{"upgrade", "--install", "berth", filepath.Join("helm", "berth"),
		"--namespace", "berth-system", "--create-namespace", "--wait",
		"--set", "image.repository=" + berthRepository, "--set", "image.tag=" + tag}
	helm := s.Command(ctx, "helm", append(args, helmArgs...)...)
	helm.Dir = checkout
	if _, err := output(helm, "helm upgrade --install"); err != nil {
		pods, _ := s.Kubectl(ctx, "", "get", "pods", "--namespace=berth-system")
		return fmt.Errorf("install Berth in sandbox %s: %w\n%s", s.Name, err, pods)
	}
	return nil
}

func (s *Sandbox) loadBerth(ctx context.Context) (tag string, err error) {
	binary, err := program.Berth(ctx)
	if err != nil {
		return "", err
	}
	if err := cache.WriteFile(s.Tool("berth"), binary, 0o755); err != nil {
		return "", err
	}
	// The letters keep Helm from reading a hash of digits alone as a number.
	tag = "sha-" + cache.Digest(binary)
	spec := image.Spec{
		Reference:  berthRepository + ":" + tag,
		Entrypoint: []string{"/berth"},
		Files:      map[string]string{"/berth": s.Tool("berth")},
	}
	// Each edit makes a new image, so these are not kept in the cache.
	var archive bytes.Buffer
	if err := spec.Write(ctx, &archive); err != nil {
		return "", err
	}
	return tag, s.Management().importImage(ctx, &archive)
}
