//go:build e2e

// Package recovery_test gives tenants and their stores a bad day, and checks that nothing is lost.
package recovery_test

import (
	"testing"

	"berth.dev/berth/integration/internal/e2e"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

func TestMain(m *testing.M) { e2e.Suite{}.Main(m) }

type spec = v1alpha1.TenantClusterSpec

func onStore(name string) func(*spec) {
	return func(s *spec) { s.DataStore.Name = name }
}
