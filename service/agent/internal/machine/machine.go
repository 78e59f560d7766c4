// Package machine acts on the Linux machine that the agent runs on.
package machine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"berth.dev/berth/internal/atomicfile"
)

// StateDir holds the agent's state, and the programs that it has fetched.
const StateDir = "/var/lib/berth-agent"

const (
	binDir  = "/usr/local/bin"
	unitDir = "/etc/systemd/system"
	// commandTimeout outlasts kubeadm's own waits.
	commandTimeout = 8 * time.Minute
	// maxOutputBytes is how much of a failed program's output is told.
	maxOutputBytes = 1500
)

// Machine implements what the worker needs.
type Machine struct {
	// root is put before every path.
	root string
	// execute runs a program, and returns all that it printed.
	execute func(ctx context.Context, input string, args ...string) (stdout, all string, err error)
}

// New returns this machine.
func New() *Machine { return &Machine{root: "/", execute: execute} }

func execute(ctx context.Context, input string, args ...string) (string, string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr, command.WaitDelay = strings.NewReader(input), &stdout, &stderr, time.Second
	err := command.Run()
	return stdout.String(), stdout.String() + stderr.String(), err
}

// run returns an error that ends with the end of the program's output.
func (m *Machine) run(ctx context.Context, args ...string) error {
	_, err := m.pipe(ctx, "", args...)
	return err
}

func (m *Machine) pipe(ctx context.Context, input string, args ...string) (string, error) {
	stdout, all, err := m.execute(ctx, input, args...)
	if err != nil {
		name := strings.Join(append([]string{filepath.Base(args[0])}, args[1:min(len(args), 2)]...), " ")
		return "", fmt.Errorf("%s failed (%w): %s", name, err, tail(all))
	}
	return stdout, nil
}

// secrets matches PEM blocks, bootstrap tokens, and the long runs of base64 that keys and other tokens are.
var secrets = regexp.MustCompile(`(?s)-----BEGIN .*?(-----END [^-]*-----|$)|[a-z0-9]{6}\.[a-z0-9]{16}|[A-Za-z0-9+/_=-]{100,}`)

// tail cuts after it has removed secrets, so that no part of one is left.
func tail(output string) string {
	output = strings.TrimSpace(secrets.ReplaceAllString(output, "<hidden>"))
	return strings.ToValidUTF8(output[max(len(output)-maxOutputBytes, 0):], "")
}

func (m *Machine) path(parts ...string) string { return filepath.Join(m.root, filepath.Join(parts...)) }

// read returns "" for a file that cannot be read.
func (m *Machine) read(path string) string {
	data, _ := os.ReadFile(m.path(path))
	return strings.TrimSpace(string(data))
}

func (m *Machine) exists(path string) bool {
	_, err := os.Stat(m.path(path))
	return err == nil
}

// names lists a folder, which need not exist.
func (m *Machine) names(dir string) (names []string) {
	entries, _ := os.ReadDir(m.path(dir))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (m *Machine) write(path string, content io.Reader, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(m.path(path)), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(m.path(path), content, mode)
}

// install copies a program into binDir. A link would keep the label that SELinux gives to /var/lib.
func (m *Machine) install(from, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	return errors.Join(m.write(filepath.Join(binDir, name), source, 0o755), source.Close())
}

func (m *Machine) remove(paths ...string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, os.RemoveAll(m.path(path)))
	}
	return err
}
