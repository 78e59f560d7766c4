//go:build e2e

// Package fleet_test covers what is done to many tenants at once, and how a fleet is watched.
package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/program"
	"berth.dev/berth/integration/internal/sandbox"
)

func TestMain(m *testing.M) {
	// Nothing can be fetched from inside the sandbox.
	_, browserErr := sandbox.Packaged(context.Background(), "chromium", "chromium")
	_, serverErr := program.Prometheus(context.Background(), "prometheus")
	_, toolErr := program.Prometheus(context.Background(), "promtool")
	if err := errors.Join(browserErr, serverErr, toolErr); err != nil {
		fmt.Fprintln(os.Stderr, "the suite failed:", err)
		os.Exit(1)
	}
	e2e.Suite{Versions: []string{"v1.33.4"}}.Main(m)
}
