package cgroup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// Add moves a process into the group, which it makes if need be.
func (g Group) Add(pid int) error {
	for _, dir := range g.Dirs {
		if err := g.add(dir, pid); err != nil {
			return fmt.Errorf("join control group: %w; the sandbox needs %s writable", err, top)
		}
	}
	return nil
}

func (g Group) add(dir string, pid int) error {
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !g.Unified {
		if err := inheritCPUSet(dir); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0o644)
}

// inheritCPUSet is needed because a new v1 cpuset is empty, and admits no process.
func inheritCPUSet(dir string) error {
	for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
		value, err := os.ReadFile(filepath.Join(filepath.Dir(dir), name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), value, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Remove removes the group and those below it, waiting for processes that are
// still exiting. It kills nothing, and a group that is gone is no error.
func (g Group) Remove(ctx context.Context) error {
	for _, dir := range g.Dirs {
		for err := removeTree(dir); err != nil; err = removeTree(dir) {
			if !errors.Is(err, syscall.EBUSY) {
				return fmt.Errorf("remove control group: %w", err)
			}
			select {
			case <-ctx.Done():
				return fmt.Errorf("remove control group: %w; end the processes in its cgroup.procs and try again", err)
			case <-time.After(50 * time.Millisecond):
			}
		}
	}
	return nil
}

// removeTree removes only folders: a group's files go with it, and cannot go alone.
func removeTree(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if err := removeTree(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return os.Remove(dir)
}
