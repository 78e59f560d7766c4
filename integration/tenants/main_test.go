//go:build e2e

// Package tenants_test takes tenants through their life, with the operator running as a pod from the chart.
package tenants_test

import (
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

type spec = v1alpha1.TenantClusterSpec

func TestMain(m *testing.M) {
	// There are fewer workers than the tenants that TestEndpoints makes hang.
	e2e.Suite{Values: []string{"operator.failedAfter=15s", "operator.workers=3"}, Prepare: loadPlugin}.Main(m)
}

func onStore(name string) func(*spec) { return func(s *spec) { s.DataStore.Name = name } }
