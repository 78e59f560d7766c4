package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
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
	binary, err := program.Berth(ctx)
	if err != nil {
		return err
	}
	return s.install(ctx, checkout, binary, helmArgs)
}

// InstallRelease is InstallBerth for the program and the chart of an earlier commit.
func (s *Sandbox) InstallRelease(ctx context.Context, commit string, helmArgs ...string) error {
	dir, err := program.Released(ctx, commit)
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(filepath.Join(dir, "berth"))
	if err != nil {
		return err
	}
	return s.install(ctx, dir, binary, helmArgs)
}

func (s *Sandbox) install(ctx context.Context, checkout string, binary []byte, helmArgs []string) error {
	tag, err := s.loadBerth(ctx, s.Management(), binary)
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

// LoadBerth builds the checkout's program and loads its image, as InstallBerth does, and returns the image's reference.
func (s *Sandbox) LoadBerth(ctx context.Context) (string, error) {
	binary, err := program.Berth(ctx)
	if err != nil {
		return "", err
	}
	tag, err := s.loadBerth(ctx, s.Management(), binary)
	return berthRepository + ":" + tag, err
}

func (s *Sandbox) loadBerth(ctx context.Context, host *Host, binary []byte) (tag string, err error) {
	if err := cache.WriteFile(s.Tool("berth"), binary, 0o755); err != nil {
		return "", err
	}
	return s.importBerth(ctx, host, binary)
}

// tagOf begins with letters, which keep Helm from reading a hash of digits alone as a number.
func tagOf(binary []byte) string { return "sha-" + cache.Digest(binary) }

func (s *Sandbox) importBerth(ctx context.Context, host *Host, binary []byte) (tag string, err error) {
	tag = tagOf(binary)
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
	return tag, host.importImage(ctx, &archive)
}

// LoadBerthOn gives a host the image that was last installed. The nodes of a tenant behind the gateway need it.
func (s *Sandbox) LoadBerthOn(ctx context.Context, host *Host) error {
	binary, err := os.ReadFile(s.Tool("berth"))
	if err == nil {
		_, err = s.importBerth(ctx, host, binary)
	}
	return err
}
