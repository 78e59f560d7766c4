package storeproxy

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/seeded"
)

// TestMain is "berth store-proxy" when its first argument says so, for the tests that need a process.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "store-proxy" {
		os.Exit(runCommand())
	}
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	seeded.Run(m, 200)
}

func runCommand() int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	command := NewCommand()
	if command.SetArgs(os.Args[2:]); command.ExecuteContext(ctx) != nil {
		return 1
	}
	return 0
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
