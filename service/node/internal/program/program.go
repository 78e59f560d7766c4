// Package program runs the programs of a node.
package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"berth.dev/berth/internal/excerpt"
)

const (
	// A program that ends within quickExit, maxQuickExits times in a row, will not get better.
	quickExit     = 20 * time.Second
	maxQuickExits = 3
	maxLineBytes  = 1024
)

// Run runs a program to its end, and returns its output. An error holds that too.
func Run(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %s (%w)", strings.Join(args, " "), strings.Join(strings.Fields(string(out)), " "), err)
	}
	return string(out), nil
}

// Daemon is a program that is started again whenever it ends.
type Daemon struct {
	args    []string
	restart chan struct{}
}

// NewDaemon returns a daemon that does not run yet.
func NewDaemon(args ...string) *Daemon { return &Daemon{args: args, restart: make(chan struct{})} }

// Run returns when ctx has ended and the program has stopped, or with the program's last words when it keeps failing.
func (d *Daemon) Run(ctx context.Context, output io.Writer) error {
	for failures := 0; ctx.Err() == nil; {
		began, last := time.Now(), &lastLine{}
		asked, err := d.once(ctx, io.MultiWriter(output, last))
		if failures++; asked || time.Since(began) > quickExit {
			failures = 0
		} else if failures == maxQuickExits {
			return fmt.Errorf("%s keeps ending (%w): %s", d.args[0], cmp.Or(err, errors.New("exit status 0")), last.text)
		}
	}
	return nil
}

func (d *Daemon) once(ctx context.Context, output io.Writer) (asked bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-d.restart:
			stop()
		case <-ctx.Done():
		}
	}()
	cmd := exec.CommandContext(ctx, d.args[0], d.args[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, 3*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	err = cmd.Run()
	return ctx.Err() != nil, err
}

// Restart stops the running program, so that it starts again.
func (d *Daemon) Restart(ctx context.Context) error {
	select {
	case d.restart <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// lastLine keeps the last line that was written to it.
type lastLine struct{ text string }

func (l *lastLine) Write(data []byte) (int, error) {
	if text := bytes.TrimSpace(data); len(text) > 0 {
		l.text = excerpt.Of(string(text[bytes.LastIndexByte(text, '\n')+1:]), maxLineBytes)
	}
	return len(data), nil
}
