// Command dist builds the files of a release. It needs no root and no Docker.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"runtime"

	"github.com/spf13/pflag"

	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/nodeimage"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
	"berth.dev/berth/pkg/project"
)

// rootBundles are where systems keep the public CAs, which the operator needs for S3.
var rootBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}

func main() {
	versions := pflag.StringSlice("node-versions", project.KubernetesVersions(), "the Kubernetes versions of the nodes' images")
	if pflag.Parse(); pflag.NArg() < 2 {
		fmt.Fprintln(os.Stderr, "Usage: dist [--node-versions LIST] FOLDER OS/ARCH...")
		os.Exit(2)
	}
	if err := release(context.Background(), pflag.Arg(0), pflag.Args()[1:], *versions); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(ctx context.Context, dir string, platforms, nodeVersions []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	version := project.Build().Version
	names := []string{"berth-" + version + ".tgz"}
	helm, err := program.Helm(ctx)
	if err == nil {
		err = run(exec.CommandContext(ctx, helm, "package", "helm/berth", "--version", version, "--app-version", version, "--destination", dir))
	}
	for i := 0; err == nil && i < len(platforms); i++ {
		var made []string
		made, err = build(ctx, dir, version, platforms[i])
		names = append(names, made...)
		// The packages are those of this machine's own architecture.
		if err == nil && strings.EqualFold(platforms[i], "linux/"+runtime.GOARCH) {
			made, err = buildNodes(ctx, dir, made[0], version, nodeVersions)
			names = append(names, made...)
		}
	}
	if err != nil {
		return err
	}
	return writeChecksums(dir, names)
}

// build makes a platform's program, and for Linux its image.
func build(ctx context.Context, dir, version, platform string) ([]string, error) {
	system, architecture, ok := strings.Cut(strings.ToLower(platform), "/")
	if !ok {
		return nil, fmt.Errorf("%q is not a platform; write one such as linux/amd64", platform)
	}
	name := strings.Join([]string{"berth", version, system, architecture}, "-")
	progress.Printf("Building %s", name)
	compile := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(dir, name), ".")
	compile.Env = append(compile.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
	if err := run(compile); err != nil || system != "linux" {
		return []string{name}, err
	}
	roots := slices.IndexFunc(rootBundles, func(path string) bool { _, err := os.Stat(path); return err == nil })
	if roots < 0 {
		return nil, fmt.Errorf("the image needs the public CAs, and %s does not exist; install ca-certificates", rootBundles[0])
	}
	archive, err := os.Create(filepath.Join(dir, name+".image.tar"))
	if err != nil {
		return nil, err
	}
	spec := image.Spec{
		Reference: "docker.io/library/berth:" + version, Entrypoint: []string{"/berth"}, Architecture: architecture, User: "65532:65532",
		Files: map[string]string{"/berth": filepath.Join(dir, name), rootBundles[0]: rootBundles[roots]},
	}
	return []string{name, name + ".image.tar"}, errors.Join(spec.Write(ctx, archive), archive.Close())
}

// buildNodes makes the images of pods and microVMs that are nodes, with the program of a name in them.
func buildNodes(ctx context.Context, dir, berth, version string, kubernetes []string) (names []string, _ error) {
	kinds := []nodeimage.Kind{nodeimage.Pod}
	if runtime.GOARCH == "amd64" {
		kinds = append(kinds, nodeimage.MicroVM)
	}
	path, err := filepath.Abs(filepath.Join(dir, berth))
	if err != nil {
		return nil, err
	}
	for _, release := range kubernetes {
		for _, kind := range kinds {
			node := nodeimage.Image{Kind: kind, Repository: "docker.io/library/berth", Tag: version, Berth: path, Version: "v" + strings.TrimPrefix(release, "v")}
			name := fmt.Sprintf("berth-%s-%s-%s-linux-%s.image.tar", kind, version, node.Version, runtime.GOARCH)
			archive, err := os.Create(filepath.Join(dir, name))
			if err == nil {
				err = errors.Join(node.Write(ctx, archive), archive.Close())
			}
			if err != nil {
				return nil, fmt.Errorf("%w\nTo build no image of a node, run make dist NODE_VERSIONS=", err)
			}
			names = append(names, name)
		}
	}
	return names, nil
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

// writeChecksums writes the list that "sha256sum --check" reads.
func writeChecksums(dir string, names []string) error {
	var list []byte
	for _, name := range slices.Sorted(slices.Values(names)) {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(content), name)
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), list, 0o644)
}
