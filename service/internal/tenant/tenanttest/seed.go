package tenanttest

import (
	"flag"
	"strconv"
	"testing"
)

// RunSeeded is the TestMain of a package with property tests. Each run draws
// the same inputs, unless the command line has another -rapid.seed.
func RunSeeded(m *testing.M) { RunSeededFor(m, 1000) }

// RunSeededFor is [RunSeeded] for properties that are too slow for its number of checks.
func RunSeededFor(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
