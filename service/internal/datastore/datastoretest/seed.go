package datastoretest

import (
	"flag"
	"testing"
)

// RunSeeded is the TestMain of a package with property tests. Each run draws
// the same inputs, unless the command line has another -rapid.seed.
func RunSeeded(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
