// Package seeded makes property tests draw the same inputs in each run.
package seeded

import (
	"flag"
	"strconv"
	"testing"
)

// Run is the TestMain of a package with property tests. Another -rapid.seed on the command line still counts.
func Run(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
