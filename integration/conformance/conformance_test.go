//go:build e2e

// Package conformance_test runs upstream's conformance tests against a tenant with two workers.
package conformance_test

import (
	"cmp"
	"context"
	"os"
	"testing"

	"berth.dev/berth/integration/internal/conformance"
	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/project"
)

// focusVariable, if set, narrows the run to the tests that match it.
const focusVariable = "BERTH_CONFORMANCE_FOCUS"

func TestMain(m *testing.M) {
	e2e.Suite{Prepare: func(ctx context.Context, _ *sandbox.Sandbox) error {
		_, err := conformance.Images(ctx)
		return err
	}}.Main(m)
}

func TestConformance(t *testing.T) {
	needed, err := conformance.Images(t.Context())
	e2e.Must(t, err)
	cluster := e2e.Create(t, e2e.Namespace(t, "conformance"), "blue", e2e.ForWorkers).Enter(t)
	hosts := []*sandbox.Host{e2e.Worker(t, "w1", project.DefaultKubernetesVersion), e2e.Worker(t, "w2", project.DefaultKubernetesVersion)}
	for _, host := range hosts {
		for _, spec := range needed {
			e2e.Must(t, host.LoadImage(t.Context(), spec))
		}
	}
	cluster.Join(t, hosts...)
	cluster.AwaitCondition(t, "AddonsRunning=True/Available")

	conformance.Run(t, cluster, cmp.Or(os.Getenv(focusVariable), "."))
}
