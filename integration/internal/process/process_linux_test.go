package process

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestParseStat(t *testing.T) {
	const rest = " 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 4242 0 0\n"
	for stat, want := range map[string]string{
		"7 (sleep) S" + rest:     "4242",
		"7 (a) Z (b c) R" + rest: "4242",
		"7 (sleep) Z" + rest:     "",
		"7 (sleep) S 1":          "",
	} {
		if got, running := parseStat(stat); got != want || running != (want != "") {
			t.Errorf("parseStat(%q) = %q, %t, want %q", stat, got, running, want)
		}
	}
}

func waitFor(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out before %s", what)
		}
	}
}

func TestKillReachesOnlyTheProcessItNames(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	var id ID
	daemon := Daemon{Args: []string{"sleep", "60"}, Env: append(os.Environ(), "MARK="+log), Log: log}
	if err := daemon.Start(t.Context(), func(started ID) error { id = started; return nil }); err != nil {
		t.Fatal(err)
	}
	waitFor(t, "WithEnv found it alone", func() bool { return slices.Equal(WithEnv("MARK="+log), []ID{id}) })

	for name, stale := range map[string]ID{
		"no process":       {},
		"an earlier boot":  {PID: id.PID, Boot: "earlier", Started: id.Started},
		"an earlier owner": {PID: id.PID, Boot: id.Boot, Started: "1"},
	} {
		if err := stale.Kill(t.Context()); err != nil || !id.Running() {
			t.Fatalf("after killing %s: error %v, running %t", name, err, id.Running())
		}
	}
	if err := id.Kill(t.Context()); err != nil || id.Running() {
		t.Errorf("after Kill: error %v, running %t", err, id.Running())
	}
}

func TestProgramDoesNotRunIfPrepareFails(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	var id ID
	err := Daemon{Args: []string{"echo", "ran"}, Log: log}.Start(t.Context(), func(started ID) error {
		id = started
		return os.ErrClosed
	})
	if !errors.Is(err, os.ErrClosed) {
		t.Fatalf("Start: %v, want the error of prepare", err)
	}
	waitFor(t, "the process ended", func() bool { return !id.Running() })
	if out, err := os.ReadFile(log); len(out) != 0 || err != nil {
		t.Errorf("log = %q, %v, want it empty", out, err)
	}
}
