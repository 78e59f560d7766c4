package microvm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/sets"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/node/internal/pod"
)

const (
	imageDir = "/usr/share/berth/microvm"
	diskFile = nodeprotocol.DiskDir + "/disk.v1.img"
	// maxMTU is that of QEMU's own network.
	maxMTU = 1500
	// shutdownTimeout is within the pod's grace period.
	shutdownTimeout = 28 * time.Second
)

// arguments expect the machine's serial port as file 3, and QEMU's monitor as file 4.
// The network is QEMU's own, in user space, because a tap device would need NET_ADMIN.
func (m machine) arguments() []string {
	processor := []string{"-accel", "kvm", "-cpu", "host"}
	kernel := fmt.Sprintf("console=ttyS0 quiet panic=-1 reboot=t POD_IP=%s POD_DNS=%s POD_MTU=%d", m.pod.Address, m.pod.DNS, min(m.pod.MTU, maxMTU))
	if m.emulation {
		processor = []string{"-accel", "tcg,tb-size=128", "-cpu", "Nehalem-v1"}
		kernel += fmt.Sprint(" tsc=reliable tsc_early_khz=", m.counterKHz)
	}
	return append(processor,
		"-machine", "microvm,rtc=on", "-smp", strconv.Itoa(m.cpus), "-m", fmt.Sprint(m.memory>>20, "M"),
		"-nodefaults", "-no-user-config", "-display", "none", "-no-reboot", "-serial", "stdio",
		"-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny",
		"-kernel", imageDir+"/kernel", "-initrd", imageDir+"/initrd",
		"-append", kernel,
		"-drive", "id=root,if=none,format=raw,readonly=on,file="+imageDir+"/root.squashfs", "-device", "virtio-blk-device,drive=root",
		"-drive", "id=disk,if=none,format=raw,discard=unmap,file="+diskFile, "-device", "virtio-blk-device,drive=disk",
		"-netdev", fmt.Sprintf("user,id=pod,ipv6=off,net=192.0.2.0/24,hostfwd=udp::%d-:%[1]d,hostfwd=tcp::%d-:%[2]d", nodeprotocol.OverlayPort,
			nodeprotocol.HealthPort),
		"-device", "virtio-net-device,netdev=pod",
		"-device", "virtio-rng-device",
		"-device", "virtio-balloon-device,free-page-reporting=on",
		"-chardev", "socket,id=settings,fd=3", "-device", "virtio-serial-device", "-device", "virtserialport,chardev=settings",
		"-chardev", "socket,id=monitor,fd=4", "-mon", "monitor",
	)
}

// run returns when the machine has ended. The end of ctx asks it to.
func (m machine) run(ctx context.Context) error {
	port, theirPort, portErr := socketPair()
	monitor, theirMonitor, monitorErr := socketPair()
	if err := errors.Join(portErr, monitorErr); err != nil {
		return err
	}
	asked := ctx
	group, ctx := errgroup.WithContext(ctx)
	messages := json.NewEncoder(port)
	qemu := exec.CommandContext(ctx, "qemu-system-x86_64", m.arguments()...)
	qemu.Stdout, qemu.Stderr, qemu.ExtraFiles, qemu.WaitDelay = os.Stdout, os.Stderr, []*os.File{theirPort, theirMonitor}, shutdownTimeout
	qemu.Cancel = func() error { return json.NewEncoder(port).Encode(pod.Settings{Stop: true}) }
	if err := errors.Join(qemu.Start(), theirPort.Close(), theirMonitor.Close()); err != nil {
		return err
	}

	// QEMU stalls unless its answers are read.
	go func() { _, _ = io.Copy(io.Discard, monitor) }()
	var open []nodeprotocol.Forward
	group.Go(func() error {
		return pod.WatchSecret(ctx, nodeprotocol.SecretDir, func(settings pod.Settings) error {
			_, err := io.WriteString(monitor, forwardCommands(open, settings.Config.Forwards))
			open = settings.Config.Forwards
			return errors.Join(err, messages.Encode(settings))
		})
	})
	group.Go(func() error {
		// The machine is a stranger's, so only a little of what it says is kept.
		said, _ := io.ReadAll(io.LimitReader(port, 1024))
		return fmt.Errorf("the machine has ended (%w): %q", cmp.Or(qemu.Wait(), errors.New("exit status 0")), bytes.TrimSpace(said))
	})
	if err := group.Wait(); asked.Err() == nil {
		return err
	}
	return nil
}

// forwardCommands have QEMU pass the pod's ports on to the same ones of the machine.
func forwardCommands(before, after []nodeprotocol.Forward) (commands string) {
	ports := func(forwards []nodeprotocol.Forward) sets.Set[nodeprotocol.Forward] {
		all := sets.New[nodeprotocol.Forward]()
		for _, forward := range forwards {
			all.Insert(nodeprotocol.Forward{UDP: forward.UDP, Port: forward.Port})
		}
		return all
	}
	had, has := ports(before), ports(after)
	for gone := range had.Difference(has) {
		commands += fmt.Sprintf("hostfwd_remove pod %s::%d\n", gone.Protocol(), gone.Port)
	}
	for added := range has.Difference(had) {
		commands += fmt.Sprintf("hostfwd_add pod %s::%d-:%[2]d\n", added.Protocol(), added.Port)
	}
	return commands
}

func socketPair() (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(pair[0])
	unix.CloseOnExec(pair[1])
	return os.NewFile(uintptr(pair[0]), "ours"), os.NewFile(uintptr(pair[1]), "theirs"), nil
}
