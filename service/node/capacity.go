package node

import (
	"context"
	"fmt"
	"path/filepath"

	"berth.dev/berth/service/node/internal/program"
)

// capacity is a pod's limits. It is zero in a microVM, whose kernel tells the truth.
type capacity struct{ milliCPUs, memory int64 }

// cpus is rounded up. The kubelet is told to reserve the rest.
func (c capacity) cpus() int64 { return (c.milliCPUs + 999) / 1000 }

// show covers the files from which the kubelet reads the machine's size, since no setting of its own changes the capacity.
// Containers mount /proc and /sys afresh, and see the management node's as in any pod.
func (c capacity) show(ctx context.Context) error {
	const dir = "/run/capacity"
	for name, content := range c.files() {
		if err := write(filepath.Join(dir, name), []byte(content)); err != nil {
			return err
		}
	}
	for name, target := range map[string]string{"meminfo": "/proc/meminfo", "system": "/sys/devices/system"} {
		if _, err := program.Run(ctx, "", "mount", "--bind", filepath.Join(dir, name), target); err != nil {
			return err
		}
	}
	return nil
}

func (c capacity) files() map[string]string {
	all := fmt.Sprintf("0-%d\n", c.cpus()-1)
	files := map[string]string{
		"meminfo":             fmt.Sprintf("MemTotal: %d kB\nMemFree: %[1]d kB\nMemAvailable: %[1]d kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\n", c.memory>>10),
		"system/cpu/online":   all,
		"system/cpu/possible": all,
	}
	// The kubelet counts the folders. If it found a topology in them, it would tie its pods to the management node's CPUs of those numbers.
	for i := range c.cpus() {
		files[fmt.Sprintf("system/cpu/cpu%d/online", i)] = "1\n"
	}
	return files
}
