package gateway

import (
	"fmt"
	"testing"
	"time"

	"berth.dev/berth/service/internal/testenv"
)

func TestLimits(t *testing.T) {
	l, now := limits{tenants: map[string]*tenantLimit{}}, time.Now()
	var releases []func()
	fill := func(tenant string, pause time.Duration) (taken int) {
		for ; ; taken++ {
			now = now.Add(pause)
			release, err := l.take(tenant, now)
			if err != nil {
				return taken
			}
			releases = append(releases, release)
		}
	}
	testenv.Equal(t, "a flood", tenantBurst, fill("a", 0))
	testenv.Equal(t, "the rest of one tenant's", maxTenantConnections-tenantBurst, fill("a", time.Second))
	testenv.Equal(t, "two more tenants", 2*maxTenantConnections, fill("b", time.Second)+fill("c", time.Second))
	for i := range maxConnections / 4 / fewConnections {
		testenv.Equal(t, "one of the last quarter", fewConnections, fill(fmt.Sprint(i), time.Second))
	}
	testenv.Equal(t, "past the limit", 0, fill("d", time.Second))
	for _, release := range releases {
		release()
	}
	l.sweep(now.Add(time.Hour))
	testenv.Equal(t, "what is left", [2]int{}, [2]int{l.open, len(l.tenants)})
}
