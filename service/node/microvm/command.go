// Package microvm is "berth microvm", which runs a node as a QEMU machine in an unprivileged pod.
package microvm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/telemetry/logging"
	"berth.dev/berth/service/node/internal/network"
	"berth.dev/berth/service/node/internal/pod"
	"berth.dev/berth/service/node/internal/program"
)

// machine is a microVM's settings.
type machine struct {
	cpus         int
	memory, disk int64
	emulation    bool
	pod          network.Pod
	// counterKHz is the rate of the time stamp counter, for an emulated machine.
	counterKHz int
}

// NewCommand returns "berth microvm".
func NewCommand() *cobra.Command {
	var m machine
	command := &cobra.Command{
		Use:    "microvm",
		Short:  "Run a tenant's node as a virtual machine",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			logger, err := logging.Install(command.OutOrStdout(), false)
			if err != nil {
				return err
			}
			return m.start(log.IntoContext(command.Context(), logger))
		},
	}
	flags := command.Flags()
	flags.IntVar(&m.cpus, "cpus", 2, "the machine's processors")
	flags.Int64Var(&m.memory, "memory", 2<<30, "the machine's memory, in bytes")
	flags.Int64Var(&m.disk, "disk", 10<<30, "the size of a new disk, in bytes")
	flags.BoolVar(&m.emulation, "emulation", false, "run without KVM")
	return command
}

func (m machine) start(ctx context.Context) (err error) {
	if m.emulation {
		if m.counterKHz, err = counterRate(); err != nil {
			return err
		}
	} else if err := unix.Access("/dev/kvm", unix.R_OK|unix.W_OK); err != nil {
		return fmt.Errorf("the pod cannot use /dev/kvm (%w); set the chart's workers.microVMs.kvmGroup to the device's group, or set emulation: true", err)
	}
	if m.pod, err = network.OwnPod(); err != nil {
		return err
	}
	lock, err := pod.LockDisk(ctx, nodeprotocol.DiskDir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := makeDisk(ctx, diskFile, m.disk); err != nil {
		return err
	}
	return m.run(ctx)
}

var bogoMIPS = regexp.MustCompile(`(?m)^bogomips\s*: ([0-9.]+)$`)

// counterRate returns the rate of this processor's time stamp counter, which an emulated machine shares. Linux shows it doubled, in MHz.
// The machine's kernel would measure it, and hangs when a busy management node disturbs that.
func counterRate() (kHz int, err error) {
	info, err := os.ReadFile("/proc/cpuinfo")
	found := bogoMIPS.FindSubmatch(info)
	if found == nil {
		return 0, errors.Join(errors.New("/proc/cpuinfo has no bogomips; microVMs need a management node of the architecture amd64"), err)
	}
	doubled, err := strconv.ParseFloat(string(found[1]), 64)
	return int(doubled * 500), err
}

// makeDisk gives a file its name only when it is whole. It never reads a disk that a machine has written to.
func makeDisk(ctx context.Context, path string, size int64) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := path + ".new"
	if err := errors.Join(os.WriteFile(draft, nil, 0o660), os.Truncate(draft, size)); err != nil {
		return err
	}
	if _, err := program.Run(ctx, "", "mke2fs", "-q", "-t", "ext4", "-m", "0", "-E", "assume_storage_prezeroed=1", draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
