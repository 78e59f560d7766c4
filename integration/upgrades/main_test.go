//go:build e2e

// Package upgrades_test moves tenants with real workers between Kubernetes versions, and upgrades Berth under them.
package upgrades_test

import (
	"slices"
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/integration/internal/sandbox"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

const (
	oldest = "v1.32.3"
	middle = "v1.33.4"
	newest = "v1.34.3"
)

func TestMain(m *testing.M) {
	e2e.Suite{Versions: []string{oldest, middle}, Kubelets: []string{sandbox.OldKubelet}}.Main(m)
}

func atOldest(s *v1alpha1.TenantClusterSpec) { s.Version = oldest }

// ran lists the versions that the control plane was told to run, in order.
func ran(c *e2e.Cluster) []string {
	var steps []string
	for _, state := range c.States() {
		if state.Status.StepVersion != "" {
			steps = append(steps, state.Status.StepVersion)
		}
	}
	return slices.Compact(steps)
}

func reached(c *e2e.Cluster) []string {
	var versions []string
	for _, entry := range c.Status.VersionHistory {
		versions = append(versions, entry.Version)
	}
	return versions
}
