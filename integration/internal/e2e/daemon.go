package e2e

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"
)

// Daemon runs a program on the sandbox's network until the test ends, and shows the end of its output if the test fails.
func Daemon(t testing.TB, path string, args ...string) {
	t.Helper()
	var log bytes.Buffer
	daemon := exec.CommandContext(t.Context(), path, args...)
	daemon.Stdout, daemon.Stderr = &log, &log
	Must(t, daemon.Start())
	t.Cleanup(func() {
		_ = daemon.Wait() // It reports only that it was killed.
		if t.Failed() {
			t.Logf("%s logged:\n%s", filepath.Base(path), log.Bytes()[max(log.Len()-8000, 0):])
		}
	})
}
