// Package node is "berth node", which runs containerd and a kubelet in a pod or in a microVM. The script boot-node of the node image starts it.
package node

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/service/internal/telemetry/logging"
	"berth.dev/berth/service/node/internal/pod"
)

// NewCommand returns "berth node".
func NewCommand() *cobra.Command {
	var port string
	var size capacity
	command := &cobra.Command{
		Use:    "node",
		Short:  "Run a tenant's node in a pod or a microVM",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			logger, err := logging.Install(command.OutOrStdout(), false)
			if err != nil {
				return err
			}
			ctx := log.IntoContext(command.Context(), logger)
			if port == "" {
				return runInPod(ctx, size)
			}
			return runInMicroVM(ctx, port)
		},
	}
	flags := command.Flags()
	flags.Int64Var(&size.milliCPUs, "milli-cpus", 0, "the pod's CPU limit")
	flags.Int64Var(&size.memory, "memory", 0, "the pod's memory limit, in bytes")
	flags.StringVar(&port, "port", "", "in a microVM, the serial port through which its pod speaks")
	return command
}

func runInPod(ctx context.Context, size capacity) error {
	if size.milliCPUs <= 0 || size.memory <= 0 {
		return errors.New("--milli-cpus and --memory must be given")
	}
	lock, err := pod.LockDisk(ctx, nodeprotocol.DiskDir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := size.show(ctx); err != nil {
		return err
	}
	return run(ctx, size, func(ctx context.Context, told func(pod.Settings) error) error {
		return pod.WatchSecret(ctx, nodeprotocol.SecretDir, told)
	})
}

// runInMicroVM tells the pod why it has failed, since the console's last lines are the kernel's.
func runInMicroVM(ctx context.Context, path string) error {
	port, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err = run(ctx, capacity{}, func(ctx context.Context, told func(pod.Settings) error) error {
		defer context.AfterFunc(ctx, func() { _ = port.SetReadDeadline(time.Now()) })()
		for messages := json.NewDecoder(port); ; {
			var settings pod.Settings
			if err := messages.Decode(&settings); ctx.Err() != nil || settings.Stop {
				stop()
				return nil
			} else if err != nil {
				return fmt.Errorf("cannot read the node's settings: %w", err)
			} else if err := told(settings); err != nil {
				return err
			}
		}
	})
	if err != nil {
		fmt.Fprintln(port, err)
	}
	return err
}
