package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"berth.dev/berth/integration/internal/image"
	"berth.dev/berth/integration/internal/program"
)

// Images that do not follow the Kubernetes version. Each stands in for the
// upstream image of its name, and holds little more than the program.
const (
	// BusyboxImage has every busybox applet on PATH, and no default command.
	BusyboxImage = "docker.io/library/busybox:sandbox"
	// PauseImage sleeps until it is stopped.
	PauseImage = "registry.k8s.io/pause:3.10.1"
	// EtcdImage is on the management host only.
	EtcdImage = "registry.k8s.io/etcd:" + program.EtcdVersion + "-0"
	// CoreDNSImage has the plugins that a cluster's Corefile uses.
	CoreDNSImage = "registry.k8s.io/coredns/coredns:v" + program.CoreDNSVersion
	// KonnectivityServerImage is on the management host only.
	KonnectivityServerImage = "registry.k8s.io/kas-network-proxy/proxy-server:v" + program.KonnectivityVersion
	// KonnectivityAgentImage is on workers only.
	KonnectivityAgentImage = "registry.k8s.io/kas-network-proxy/proxy-agent:v" + program.KonnectivityVersion
)

// WorkloadImage runs integration/cmd/workload, and needs its command as arguments.
const WorkloadImage = "localhost/workload:sandbox"

// imageSource describes an image, and prepares the programs in it.
type imageSource func(ctx context.Context, kubernetesVersion string) (image.Spec, error)

// The images that hosts boot with. Nothing can be pulled, so add any other here.
var (
	hostImages = []imageSource{
		pauseImage,
		busyboxImage,
		kubeProxyImage,
		toolImage("coredns", CoreDNSImage, "/coredns", "/coredns"),
		workloadImage,
	}
	workerImages     = append([]imageSource{konnectivityImage("agent", KonnectivityAgentImage)}, hostImages...)
	managementImages = append([]imageSource{
		kubernetesImage("kube-apiserver"),
		kubernetesImage("kube-controller-manager"),
		kubernetesImage("kube-scheduler"),
		toolImage("etcd", EtcdImage, "/usr/local/bin/etcd"),
		konnectivityImage("server", KonnectivityServerImage),
	}, hostImages...)
)

func kubernetesImage(name string) imageSource {
	return func(ctx context.Context, version string) (image.Spec, error) {
		dir, err := program.Kubernetes(ctx, version)
		return image.Spec{
			Reference: "registry.k8s.io/" + name + ":v" + strings.TrimPrefix(version, "v"),
			Files:     map[string]string{"/usr/local/bin/" + name: filepath.Join(dir, name)},
		}, err
	}
}

// toolImage holds, at path, the program built from integration/tools/<name>.
func toolImage(name, reference, path string, entrypoint ...string) imageSource {
	return func(ctx context.Context, _ string) (image.Spec, error) {
		built, err := program.Tool(ctx, name)
		return image.Spec{Reference: reference, Entrypoint: entrypoint, Files: map[string]string{path: built}}, err
	}
}

func konnectivityImage(name, reference string) imageSource {
	return func(ctx context.Context, _ string) (image.Spec, error) {
		built, err := program.Konnectivity(ctx, name)
		path := "/proxy-" + name
		return image.Spec{Reference: reference, Entrypoint: []string{path}, Files: map[string]string{path: built}}, err
	}
}

func workloadImage(ctx context.Context, _ string) (image.Spec, error) {
	built, err := program.Workload(ctx)
	return image.Spec{Reference: WorkloadImage, Entrypoint: []string{"/workload"}, Files: map[string]string{"/workload": built}}, err
}

func kubeProxyImage(ctx context.Context, version string) (image.Spec, error) {
	spec, err := kubernetesImage("kube-proxy")(ctx, version)
	if err != nil {
		return spec, err
	}
	const multi = "/usr/sbin/xtables-legacy-multi"
	extensions := xtablesDir()
	if extensions == "" {
		return spec, errors.New("iptables has no xtables folder under /usr/lib; reinstall iptables")
	}
	spec.Files[multi] = systemProgram(filepath.Base(multi))
	spec.Files[extensions] = extensions
	spec.Links = map[string]string{}
	for _, name := range []string{"iptables", "iptables-save", "iptables-restore", "ip6tables", "ip6tables-save", "ip6tables-restore"} {
		spec.Links["/usr/sbin/"+name] = multi
	}
	return spec, nil
}

func pauseImage(context.Context, string) (image.Spec, error) {
	return image.Spec{
		Reference:  PauseImage,
		Entrypoint: []string{"/tini", "--", "/busybox", "sleep", "2147483647"},
		Files:      map[string]string{"/tini": systemProgram("tini-static"), "/busybox": systemProgram("busybox")},
	}, nil
}

func busyboxImage(ctx context.Context, _ string) (image.Spec, error) { return Busybox(ctx) }

// Busybox describes [BusyboxImage], for other images to start from.
func Busybox(ctx context.Context) (image.Spec, error) {
	busybox := systemProgram("busybox")
	applets, err := output(exec.CommandContext(ctx, busybox, "--list"), "busybox --list")
	spec := image.Spec{Reference: BusyboxImage, Files: map[string]string{"/bin/busybox": busybox}, Links: map[string]string{}}
	for _, applet := range strings.Fields(applets) {
		if applet != "busybox" {
			spec.Links["/bin/"+applet] = "busybox"
		}
	}
	return spec, err
}

func archivesOf(ctx context.Context, sources []imageSource, kubernetesVersion string) ([]string, error) {
	var archives []string
	for _, source := range sources {
		spec, err := source(ctx, kubernetesVersion)
		if err != nil {
			return nil, err
		}
		archive, err := spec.Archive(ctx)
		if err != nil {
			return nil, err
		}
		archives = append(archives, archive)
	}
	return archives, nil
}

// LoadImage gives the host a further image.
func (h *Host) LoadImage(ctx context.Context, spec image.Spec) error {
	archive, err := spec.Archive(ctx)
	if err != nil {
		return err
	}
	return h.importArchives(ctx, []string{archive})
}

// LoadArchive gives the management host an image that is packed already.
func (s *Sandbox) LoadArchive(ctx context.Context, path string) error {
	return s.Management().importArchives(ctx, []string{path})
}

func (h *Host) importArchives(ctx context.Context, archives []string) error {
	errs := make([]error, len(archives))
	var group sync.WaitGroup
	for i, archive := range archives {
		group.Go(func() {
			file, err := os.Open(archive)
			if err == nil {
				err = errors.Join(h.importImage(ctx, file), file.Close())
			}
			if err != nil {
				errs[i] = fmt.Errorf("load %s: %w", archive, err)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

func (h *Host) importImage(ctx context.Context, archive io.Reader) error {
	_, err := h.ctr(ctx, archive, "images", "import", "-")
	return err
}
