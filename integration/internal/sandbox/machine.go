package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"berth.dev/berth/integration/internal/cache"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/progress"
)

const defaultDebianMirror = "http://deb.debian.org/debian"

// rootRequirements is like requirements, for making the root of machines.
var rootRequirements = map[string]func() string{
	"debootstrap":            finder("debootstrap"),
	"debian-archive-keyring": func() string { return dirOf("/usr/share/keyrings/debian-archive-keyring.*") },
}

// PrepareMachines puts the root that machines boot from in the cache, so that
// StartMachine needs no network.
func PrepareMachines(ctx context.Context) error {
	_, err := machineRoot(ctx)
	return err
}

// StartMachine starts a worker that boots systemd from a Debian root of its own. It
// has containerd, the images of other workers, the kubelet's flags in
// /etc/default/kubelet, and as /usr/bin/berth what InstallBerth had last built at its
// first boot. It has no kubeadm and no kubelet.
//
// A killed machine boots again with its disk and its address, and starts its enabled
// units. Of those, only containerd is waited for. A running one is an error.
//
// From Inside, the root must be in the cache: call PrepareMachines first.
func (s *Sandbox) StartMachine(ctx context.Context, name string) (*Host, error) {
	root, err := machineRoot(ctx)
	if err != nil {
		return nil, err
	}
	return s.startWorker(ctx, name, program.KubernetesVersion, system{
		script: "machine.sh",
		args:   []string{root, s.Tool("berth")},
		ready:  []string{"systemctl", "status", "containerd.service"},
	})
}

func machineRoot(ctx context.Context) (string, error) {
	script := new(Sandbox).render("debootstrap.sh")
	key := fmt.Sprintf("roots/debian-%s-%s", cache.Digest([]byte(script)), runtime.GOARCH)
	return cache.Entry(ctx, key, func(dir string) error {
		if Inside() {
			return errors.New("the root of machines is not in the cache; call PrepareMachines from outside the sandbox, or set Suite.Machines")
		}
		if err := Check(); err != nil {
			return err
		}
		if err := installPackages(ctx, rootRequirements); err != nil {
			return err
		}
		progress.Printf("Making the root of machines with debootstrap")
		cmd := exec.CommandContext(ctx, systemProgram("unshare"), "--mount", "--propagation=private", "--uts", "--ipc",
			"--pid", "--kill-child", "--mount-proc", "/bin/sh", "-c", script, "sh", dir, debianMirror(aptSources(ctx)))
		cmd.Env = append(os.Environ(), "PATH="+systemPath)
		_, err := output(cmd, "debootstrap")
		return err
	})
}

// aptSources returns the addresses that apt takes Debian's main archive from. A
// machine without apt has none.
func aptSources(ctx context.Context) []string {
	cmd := exec.CommandContext(ctx, systemProgram("apt-get"), "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian")
	out, _ := cmd.Output()
	return strings.Fields(string(out))
}

// debianMirror passes over sources whose transport only apt has, such as mirror+file.
func debianMirror(sources []string) string {
	for _, source := range sources {
		if scheme, _, _ := strings.Cut(source, ":"); scheme == "http" || scheme == "https" {
			return strings.TrimSuffix(source, "/")
		}
	}
	return defaultDebianMirror
}
