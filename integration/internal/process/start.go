package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Daemon describes a process that outlives its starter.
type Daemon struct {
	Args, Env []string
	// Log is the file that stdout and stderr are added to.
	Log string
	// Files become descriptors 3 and up.
	Files []*os.File
	// Isolated makes it the first process of new PID, network, UTS and IPC
	// namespaces. Killing it then kills all that it started.
	Isolated bool
}

// Start creates the process, calls prepare, and only then lets the program run.
// If prepare fails or the caller dies first, the process ends by itself. So once
// prepare has stored the ID, no crash leaves a process that nobody can find.
func (d Daemon) Start(ctx context.Context, prepare func(ID) error) error {
	log, err := os.OpenFile(d.Log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()

	args := append([]string{"-c", `read -r _ && exec "$@" </dev/null`, "sh"}, d.Args...)
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = "/", d.Env, log, log, d.Files
	cmd.SysProcAttr = detached(d.Isolated)
	gate, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	defer func() { _ = gate.Close() }()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", d.Args[0], err)
	}
	go func() { _ = cmd.Wait() }()

	id, err := Identify(cmd.Process.Pid)
	if err != nil {
		return err
	}
	if err := prepare(id); err != nil {
		return err
	}
	_, err = fmt.Fprintln(gate)
	return err
}

// WithEnv returns the processes that were started with an entry, written as
// "NAME=value", in their environment.
func WithEnv(entry string) []ID {
	var found []ID
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		id, err := Identify(pid)
		if err != nil {
			continue
		}
		if env, err := os.ReadFile(file); err == nil && slices.Contains(strings.Split(string(env), "\x00"), entry) {
			found = append(found, id)
		}
	}
	return found
}
