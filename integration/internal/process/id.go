// Package process starts processes that outlive their starter, and finds them
// again later without mistaking another process for one of them.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// ID names one process for good. A pid alone does not, because the kernel reuses
// it. The zero ID names no process.
type ID struct {
	PID int
	// Boot is the kernel's boot ID.
	Boot string
	// Started is the process's start time, in clock ticks since boot.
	Started string
}

// Identify returns the ID of a running process.
func Identify(pid int) (ID, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return ID{}, err
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ID{}, err
	}
	started, running := parseStat(string(stat))
	if !running {
		return ID{}, fmt.Errorf("process %d has ended", pid)
	}
	return ID{PID: pid, Boot: strings.TrimSpace(string(boot)), Started: started}, nil
}

// parseStat counts fields from the end of the program's name, which may itself
// hold spaces and brackets.
func parseStat(stat string) (started string, running bool) {
	const stateField, startedField = 0, 19
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) <= startedField || fields[stateField] == "Z" || fields[stateField] == "X" {
		return "", false
	}
	return fields[startedField], true
}

// Running reports whether the process still runs.
func (id ID) Running() bool {
	current, err := Identify(id.PID)
	return err == nil && current == id
}

// Kill kills the process, if it still runs, and waits until it has ended.
func (id ID) Kill(ctx context.Context) error {
	// The handle is a pidfd. Taken before the check, it cannot reach a successor.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer func() { _ = handle.Release() }()
	if !id.Running() {
		return nil
	}
	if err := handle.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("kill process %d: %w", id.PID, err)
	}
	for id.Running() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for killed process %d to end: %w", id.PID, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}
