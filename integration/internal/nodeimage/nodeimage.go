// Package nodeimage builds the images of nodes that are pods or microVMs, from the checkout's folder images and Debian's packages.
// It needs Debian 12's apt-get, and neither root nor Docker. It builds for this machine's architecture.
package nodeimage

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"runtime"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
	"berth.dev/berth/internal/nodeprotocol"
)

// Kind is what an image runs. It is also what its name adds to that of Berth's own image.
type Kind string

// The kinds.
const (
	Pod     Kind = "node"
	MicroVM Kind = "microvm"
)

// Image describes one.
type Image struct {
	Kind Kind
	// Repository and Tag are those of Berth's own image, and Berth is the path of its program.
	Repository, Tag, Berth string
	// Version is Kubernetes', such as v1.34.3.
	Version string
	// Archives hold further images, which each node starts with.
	Archives []string
}

// Reference is the image's name, as the operator derives it.
func (i Image) Reference() string {
	return fmt.Sprintf("%s-%s:%s-%s", i.Repository, i.Kind, i.Tag, i.Version)
}

// Write writes an archive that `ctr images import` and `docker load` accept.
func (i Image) Write(ctx context.Context, w io.Writer) error {
	progress.Printf("Packing %s", i.Reference())
	work, err := os.MkdirTemp("", "berth-node-image")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	layers, err := i.nodeLayers(ctx, work)
	if err != nil {
		return err
	}
	spec := image.Spec{Reference: i.Reference(), Entrypoint: []string{"/usr/local/bin/boot-node"}, Layers: layers}
	if i.Kind == MicroVM {
		spec.Entrypoint, spec.User = []string{"/usr/local/bin/berth", "microvm"}, "65532:65532"
		if spec.Layers, err = microVMLayers(ctx, work, layers); err != nil {
			return err
		}
	}
	return spec.Write(ctx, w)
}

// Prepare puts Debian's packages in the cache, so that [Image.Write] needs no network for them.
func Prepare(ctx context.Context, kind Kind) error {
	roots := []root{nodeRoot}
	if kind == MicroVM {
		roots = append(roots, qemuRoot, kernelRoot)
	}
	for _, r := range roots {
		if _, err := r.dir(ctx); err != nil {
			return err
		}
	}
	return nil
}

// nodeLayers returns Debian's, that of the version, and Berth's.
func (i Image) nodeLayers(ctx context.Context, work string) ([]string, error) {
	base, baseErr := nodeRoot.dir(ctx)
	checkout, checkoutErr := program.Checkout()
	kubelet, kubeletErr := program.Kubelet(ctx, i.Version)
	if err := errors.Join(baseErr, checkoutErr, kubeletErr); err != nil {
		return nil, err
	}
	pause, err := image.Spec{
		Reference: nodeprotocol.PauseImage, Entrypoint: []string{"/pause", "-P"},
		Files: map[string]string{"/pause": filepath.Join(base, "usr/bin/catatonit"), "/busybox": filepath.Join(base, "bin/busybox")},
	}.Archive(ctx)
	if err != nil {
		return nil, err
	}
	err = script(ctx, work, "layers.sh", append([]string{checkout, i.Berth, kubelet, pause}, i.Archives...)...)
	return []string{base, filepath.Join(work, "version"), filepath.Join(work, "berth")}, err
}

// microVMLayers returns QEMU's, one with the kernel and a root image of the node's layers, and Berth's.
func microVMLayers(ctx context.Context, work string, node []string) ([]string, error) {
	if runtime.GOARCH != "amd64" {
		return nil, errors.New("microVMs are only for amd64")
	}
	qemu, qemuErr := qemuRoot.dir(ctx)
	kernel, kernelErr := kernelRoot.dir(ctx)
	checkout, checkoutErr := program.Checkout()
	if err := errors.Join(qemuErr, kernelErr, checkoutErr); err != nil {
		return nil, err
	}
	err := script(ctx, work, "microvm.sh", append([]string{checkout, kernel}, node...)...)
	return []string{qemu, filepath.Join(work, "machine"), node[len(node)-1]}, err
}

//go:embed scripts
var scripts embed.FS

// root is Debian's packages, and the name of the script that finishes them once they are unpacked.
type root struct{ name, packages string }

var (
	nodeRoot   = root{"node", "busybox-static catatonit containerd containernetworking-plugins dash ethtool iproute2 iptables kmod mount nftables runc util-linux"}
	qemuRoot   = root{"qemu", "catatonit e2fsprogs qemu-system-x86"}
	kernelRoot = root{"kernel", "busybox-static kmod linux-image-cloud-amd64 squashfs-tools"}
)

// dir returns its folder of the cache.
func (r root) dir(ctx context.Context) (string, error) {
	key := fmt.Sprintf("roots/%s-%s-%s", r.name, cache.Digest([]byte(text(r.name+".sh")), []byte(r.packages)), runtime.GOARCH)
	return cache.Entry(ctx, key, func(dir string) error {
		if err := program.DebianRoot(ctx, dir, strings.Fields(r.packages)...); err != nil {
			return fmt.Errorf("the images of nodes are built from Debian 12's packages: %w", err)
		}
		return script(ctx, dir, r.name+".sh")
	})
}

func text(name string) string {
	common, _ := scripts.ReadFile("scripts/common.sh")
	content, _ := scripts.ReadFile("scripts/" + name) // The names are this file's own.
	return string(common) + string(content)
}

func script(ctx context.Context, dir, name string, args ...string) error {
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", text(name), name}, args...)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}
