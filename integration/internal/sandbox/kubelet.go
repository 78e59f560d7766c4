package sandbox

import (
	"context"
	"fmt"
	"os"
	"time"

	"berth.dev/berth/integration/internal/program"
)

// OldKubelet is as far behind v1.32 as the version skew policy allows.
const OldKubelet = "v1.29.4"

const (
	kubeletTimeout = 2 * time.Minute

	// A rename replaces the link to the host's own release, and spares the running program.
	// Like "kubeadm upgrade node", it drops a flag that kubeadm wrote up to v1.34, and that later kubelets refuse.
	installKubelet = `set -e
flags=/var/lib/kubelet/kubeadm-flags.env
[ ! -e $flags ] || sed -i 's/--pod-infra-container-image=[^ "]*//' $flags
cd /usr/local/bin && cat >kubelet.new && chmod 755 kubelet.new && mv kubelet.new kubelet`

	// renewKubelet succeeds when the installed kubelet is healthy, or none is due to
	// run. It ends any other, and host.sh starts the next.
	renewKubelet = `set -e
[ -e /run/kubelet.pid ] || [ -s /var/lib/kubelet/config.yaml ] || exit 0
pid=$(cat /run/kubelet.pid)
[ "/proc/$pid/exe" -ef /usr/local/bin/kubelet ] || { kill "$pid"; exit 1; }
exec busybox wget -qO- http://127.0.0.1:10248/healthz`
)

// PrepareKubelet puts a version's kubelet in the cache, so that UseKubelet needs
// no network for it.
func PrepareKubelet(ctx context.Context, version string) error {
	_, err := program.Kubelet(ctx, version)
	return err
}

// UseKubelet replaces the kubelet on a running host's disk, and no other program. On
// a host that has joined, it returns when the new kubelet is healthy; the Node
// shows the version a little later.
//
// Containers go on running, but a kubelet restarts those that it finds when the
// change crosses v1.31, which hashes them differently.
//
// From Inside, the version must be in the cache: call PrepareKubelet or Prepare first.
// It is not for a host from StartMachine, whose kubelet is the test's to manage.
func (h *Host) UseKubelet(ctx context.Context, version string) error {
	path, err := program.Kubelet(ctx, version)
	if err != nil {
		return err
	}
	kubelet, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = kubelet.Close() }()
	if _, err := h.run(ctx, kubelet, "sh", "-c", installKubelet); err != nil {
		return err
	}
	err = await(ctx, kubeletTimeout, func(ctx context.Context) error {
		_, err := h.Run(ctx, "sh", "-c", renewKubelet)
		return err
	})
	if err != nil {
		return fmt.Errorf("kubelet %s of host %s is not healthy; read %s: %w", version, h.Name, h.path("log", "kubelet.log"), err)
	}
	return nil
}
