// Package meter keeps count of what each tenant holds in its store, outside the controllers' workers.
package meter

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/etcd"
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
	// Observe keeps the data of an ID measured. It returns false until the first count has ended.
	Observe(tenant types.NamespacedName, store etcd.Quotas, id string) (bytes int64, known bool)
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
	id    string
	stop  context.CancelFunc
	bytes int64
	known bool
}

// New returns meters that call changed when a tenant's size has moved, until ctx ends.
func New(ctx context.Context, changed func(types.NamespacedName)) *Live {
	return &Live{lifetime: ctx, changed: changed, tenants: map[types.NamespacedName]*measured{}}
}

// Observe implements [Meters].
func (l *Live) Observe(tenant types.NamespacedName, store etcd.Quotas, id string) (int64, bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	current := l.tenants[tenant]
	if current == nil || current.store != store || current.id != id {
		if current != nil {
			current.stop()
		}
		ctx, stop := context.WithCancel(l.lifetime)
		current = &measured{store: store, id: id, stop: stop}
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
	news := make(chan struct{}, 1)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		select {
		case <-news:
			l.changed(tenant)
		case <-ctx.Done():
		}
	}, newsGap)

	var tally etcd.Tally
	// A size is published only with news, so that a pass acts on no figure that it would not hear the end of.
	report := func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if m.known && max(tally.Bytes-m.bytes, m.bytes-tally.Bytes) < newsBytes {
			return
		}
		m.bytes, m.known = tally.Bytes, true
		select {
		case news <- struct{}{}:
		default:
		}
	}
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		if err := m.store.Measure(ctx, m.id, &tally, report); ctx.Err() == nil {
			log.FromContext(ctx).V(1).Info("measuring a tenant goes on later", "tenant", tenant, "cause", err.Error())
		}
	}, retryGap, 1, true)
}
