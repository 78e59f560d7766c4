package tenantapi

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth.dev/berth/service/internal/dialguard"
)

const (
	healthyInterval = 10 * time.Second
	firstRetry      = 200 * time.Millisecond
	lastRetry       = 5 * time.Second
	// advertisedEvery is how many healthy probes pass between two of the advertised address.
	advertisedEvery = 6
)

// Probes gives the latest probe of a tenant without waiting for one.
type Probes interface {
	// Observe keeps target probed. It returns false until this target has a result.
	Observe(tenant types.NamespacedName, target Target) (Result, bool)
	// Controllers keeps the controllers of an observed tenant checked, and returns why they do not act, or "".
	// It returns false until there is a result for these candidates.
	Controllers(tenant types.NamespacedName, election Election) (string, bool)
	// Forget stops probing a tenant.
	Forget(tenant types.NamespacedName)
}

// Prober probes each tenant apart, so that a tenant that hangs holds up no worker.
type Prober struct {
	lifetime context.Context
	changed  func(types.NamespacedName)
	guard    dialguard.Func

	mutex   sync.Mutex
	tenants map[types.NamespacedName]*probed
}

type probed struct {
	target Target
	stop   context.CancelFunc
	result *Result
	// lifetime ends with stop.
	lifetime context.Context
	// leaders is nil until Controllers is called, and again after each outage.
	leaders *leaderWatch

	// These belong to probe.
	since               time.Time
	latest              Result
	failures, successes int
}

// NewProber returns a prober that calls changed when a tenant's result changes, until ctx ends.
func NewProber(ctx context.Context, changed func(types.NamespacedName)) *Prober {
	return &Prober{lifetime: ctx, changed: changed, guard: dialguard.Control, tenants: map[types.NamespacedName]*probed{}}
}

// Observe implements [Probes].
func (p *Prober) Observe(tenant types.NamespacedName, target Target) (Result, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	current := p.tenants[tenant]
	if current == nil || current.target != target {
		if current != nil {
			current.stop()
		}
		ctx, stop := context.WithCancel(p.lifetime)
		current = &probed{target: target, stop: stop, lifetime: ctx, since: time.Now()}
		p.tenants[tenant] = current
		go p.probe(ctx, tenant, current)
	}
	if current.result == nil {
		return Result{}, false
	}
	return *current.result, true
}

// Forget implements [Probes].
func (p *Prober) Forget(tenant types.NamespacedName) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if current := p.tenants[tenant]; current != nil {
		current.stop()
		delete(p.tenants, tenant)
	}
}

// probe sets a timer for the next one, so that no goroutine waits.
func (p *Prober) probe(ctx context.Context, tenant types.NamespacedName, w *probed) {
	if ctx.Err() != nil {
		return
	}
	result := &w.latest
	if result.Service = ready(ctx, w.target, w.target.service()); result.Service == "" {
		w.failures = 0
	} else if w.successes == 0 && time.Since(w.since) < firstRetry {
		// A probe begins the moment that a pod is ready, which is just before the Service leads to it.
		time.AfterFunc(firstRetry/8, func() { p.probe(ctx, tenant, w) })
		return
	} else {
		w.failures++
	}
	switch {
	case w.failures == 1: // One lost request is not an outage.
	case w.failures > 1:
		result.Advertised = result.Service
		p.publish(ctx, tenant, w, *result)
	default:
		if addresses, err := resolve(ctx, w.target); err == nil {
			result.Addresses = addresses
		}
		if result.Advertised != "" || w.successes%advertisedEvery == 0 {
			result.Advertised = ready(ctx, w.target, route{address: w.target.Advertised, guard: p.guard})
		}
		w.successes++
		p.publish(ctx, tenant, w, *result)
	}
	time.AfterFunc(wait.Jitter(interval(w.failures), 0.1), func() { p.probe(ctx, tenant, w) })
}

func (p *Prober) publish(ctx context.Context, tenant types.NamespacedName, w *probed, result Result) {
	p.mutex.Lock()
	changed := ctx.Err() == nil && (w.result == nil || *w.result != result)
	if changed {
		w.result = &result
	}
	if result.Service != "" && w.leaders != nil {
		w.leaders.stop()
		w.leaders = nil
	}
	p.mutex.Unlock()
	if changed {
		p.changed(tenant)
	}
}

// interval stays short through the seconds that a start takes, and then eases off.
func interval(failures int) time.Duration {
	if failures == 0 {
		return healthyInterval
	}
	return min(firstRetry*time.Duration(1+failures/20), lastRetry)
}
