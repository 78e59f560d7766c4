// Package meter keeps count of what each tenant holds in its store, outside the controllers' workers.
package meter

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/store/etcd"
)

const (
	// newsBytes is the least change that is worth a pass.
	newsBytes = 64 << 10
	// newsGap keeps a tenant that writes without pause from taking up a worker.
	newsGap  = 500 * time.Millisecond
	retryGap = 2 * time.Second
)

// Meters gives the latest size of a tenant's data without waiting for it.
type Meters interface {
	// Observe keeps the data of a scope measured. It returns false until the first count has ended.
	Observe(tenant types.NamespacedName, store etcd.Quotas, scope etcd.Scope) (bytes int64, known bool)
	// Forget stops measuring a tenant.
	Forget(tenant types.NamespacedName)
}

// Live implements [Meters] with a watch on each tenant's keys.
type Live struct {
	lifetime context.Context
	changed  func(types.NamespacedName)

	mutex   sync.Mutex
	tenants map[types.NamespacedName]*measured
}

type measured struct {
	store etcd.Quotas
	scope etcd.Scope
	stop  context.CancelFunc
	bytes int64
	known bool
}

// New returns meters that call changed when a tenant's size has moved, until ctx ends.
func New(ctx context.Context, changed func(types.NamespacedName)) *Live {
	return &Live{lifetime: ctx, changed: changed, tenants: map[types.NamespacedName]*measured{}}
}

// Observe implements [Meters].
func (l *Live) Observe(tenant types.NamespacedName, store etcd.Quotas, scope etcd.Scope) (int64, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	current := l.tenants[tenant]
	if current == nil || current.store != store || current.scope.ID != scope.ID || !slices.Equal(current.scope.Kept, scope.Kept) {
		if current != nil {
			current.stop()
		}
		ctx, stop := context.WithCancel(l.lifetime)
		current = &measured{store: store, scope: scope, stop: stop}
		l.tenants[tenant] = current
		go l.run(ctx, tenant, current)
	}
	return current.bytes, current.known
}

// Forget implements [Meters].
func (l *Live) Forget(tenant types.NamespacedName) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if current := l.tenants[tenant]; current != nil {
		current.stop()
		delete(l.tenants, tenant)
	}
}

func (l *Live) run(ctx context.Context, tenant types.NamespacedName, m *measured) {
	var tally etcd.Tally
	var next time.Time
	// A size is published only with news, so that a pass acts on no figure that it would not hear the end of.
	report := func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if tally.Revision == 0 || m.known && max(tally.Bytes-m.bytes, m.bytes-tally.Bytes) < newsBytes {
			return
		}
		m.bytes, m.known = tally.Bytes, true
		// News that is still on its way covers this too.
		if now := time.Now(); !next.After(now) {
			delay := max(0, newsGap-now.Sub(next))
			next = now.Add(delay)
			time.AfterFunc(delay, func() { l.changed(tenant) })
		}
	}
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		if err := m.store.Measure(ctx, m.scope, &tally, report); ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("measuring a tenant goes on later", "tenant", tenant, "cause", err.Error())
		}
	}, retryGap, 1, true)
}
