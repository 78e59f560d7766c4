package gateway

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The limits of one replica.
const (
	maxConnections       = 16384
	maxTenantConnections = 4096
	// The last quarter of maxConnections is for tenants that have fewer than fewConnections.
	fewConnections = 64
	// A tenant may open tenantRate connections a second, after a first tenantBurst.
	tenantRate  = 200
	tenantBurst = 2000
	// refillTime is when a tenant that has opened none has its whole burst again.
	refillTime = tenantBurst / tenantRate * time.Second
)

// limits counts connections, for each tenant and in all.
type limits struct {
	mutex   sync.Mutex
	open    int
	tenants map[string]*tenantLimit
	sweptAt time.Time
}

type tenantLimit struct {
	open int
	rate *rate.Limiter
}

func (l *limits) take(tenant string, now time.Time) (release func(), err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.sweep(now)
	own := l.tenants[tenant]
	if own == nil {
		own = &tenantLimit{rate: rate.NewLimiter(tenantRate, tenantBurst)}
		l.tenants[tenant] = own
	}
	switch {
	case own.open >= maxTenantConnections:
		return nil, fmt.Errorf("the tenant has %d connections, which is the limit", own.open)
	case l.open >= maxConnections, l.open >= maxConnections/4*3 && own.open >= fewConnections:
		return nil, fmt.Errorf("this gateway pod has %d connections; raise gateway.replicas", l.open)
	case !own.rate.AllowN(now, 1):
		return nil, fmt.Errorf("the tenant gets more than %d new connections a second", tenantRate)
	}
	l.open, own.open = l.open+1, own.open+1
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.open, own.open = l.open-1, own.open-1
	}, nil
}

// sweep forgets the tenants that are as if they had never connected.
func (l *limits) sweep(now time.Time) {
	if now.Sub(l.sweptAt) < refillTime {
		return
	}
	l.sweptAt = now
	for tenant, own := range l.tenants {
		if own.open == 0 && own.rate.TokensAt(now) >= tenantBurst {
			delete(l.tenants, tenant)
		}
	}
}
