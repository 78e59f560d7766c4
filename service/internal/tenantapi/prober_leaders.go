package tenantapi

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// leadersInterval passes between two checks of healthy leaders. A change of the candidates starts one at once.
const leadersInterval = 30 * time.Second

// leaderWatch checks one tenant's leaders for one set of candidates. Prober.mutex guards election and result.
type leaderWatch struct {
	election Election
	stop     context.CancelFunc
	result   *string
	// check goes on to the watch of the next candidates.
	check *sharedCheck
	// failures belongs to checkLeaders.
	failures int
}

type sharedCheck struct {
	sync.Mutex
	leaderCheck
}

// Controllers implements [Probes].
func (p *Prober) Controllers(tenant types.NamespacedName, election Election) (string, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	current := p.tenants[tenant]
	if current == nil || current.result == nil || current.result.Service != "" {
		return "", false
	}
	if last := current.leaders; last == nil || !slices.Equal(last.election.Candidates, election.Candidates) {
		ctx, stop := context.WithCancel(current.lifetime)
		next := &leaderWatch{stop: stop, check: &sharedCheck{leaderCheck: leaderCheck{target: current.target, leases: map[string]renewal{}}}}
		if last != nil {
			last.stop()
			next.check = last.check
		}
		current.leaders = next
		go p.checkLeaders(ctx, tenant, next)
	}
	current.leaders.election = election
	if current.leaders.result == nil {
		return "", false
	}
	return *current.leaders.result, true
}

// checkLeaders sets a timer for the next check, so that no goroutine waits.
func (p *Prober) checkLeaders(ctx context.Context, tenant types.NamespacedName, w *leaderWatch) {
	if ctx.Err() != nil {
		return
	}
	p.mutex.Lock()
	election := w.election
	p.mutex.Unlock()
	w.check.Lock()
	began := time.Now()
	cause := w.check.run(ctx, election, began)
	w.check.Unlock()

	delay := leadersInterval
	if cause == "" {
		w.failures = 0
	} else {
		w.failures++
		// This is the last wait of a start. Slow answers mean a busy node, where each check would delay that start.
		delay = min(max(interval(w.failures)/2, 3*time.Since(began)), lastRetry)
	}
	p.mutex.Lock()
	// One lost request is not an outage.
	changed := ctx.Err() == nil && w.failures != 1 && (w.result == nil || *w.result != cause)
	if changed {
		w.result = &cause
	}
	p.mutex.Unlock()
	if changed {
		p.changed(tenant)
	}
	time.AfterFunc(wait.Jitter(delay, 0.1), func() { p.checkLeaders(ctx, tenant, w) })
}
