package proxyreport

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/storekey"
)

const (
	interval = 2 * time.Second
	// newsBytes is the least change of a tenant's size that is worth a pass.
	newsBytes = 64 << 10
)

// Reports gives the latest of what the proxies have said, without waiting for them.
type Reports interface {
	// Observe returns false until a proxy of the store has counted the tenant's data. From then on each change starts a pass over the tenant.
	Observe(tenant types.NamespacedName, store, id string) (Tenant, bool)
	// Forget ends that.
	Forget(tenant types.NamespacedName)
}

// Poller implements [Reports]. It is a runnable of the manager, and a Prometheus collector.
type Poller struct {
	objects   owned.Objects
	namespace string
	// replicas belongs to Start.
	replicas map[types.UID]*replica

	mutex   sync.Mutex
	changed func(types.NamespacedName)
	// stores has the merged report of each store's ID.
	stores  map[string]Report
	tenants map[types.NamespacedName]*observed
}

type observed struct {
	store, id string
	// told is what the last pass was started for.
	told  Tenant
	delay time.Duration
}

// NewPoller returns a poller of the proxies in Berth's namespace.
func NewPoller(objects owned.Objects, namespace string) *Poller {
	return &Poller{
		objects: objects, namespace: namespace, replicas: map[types.UID]*replica{}, tenants: map[types.NamespacedName]*observed{},
		changed: func(types.NamespacedName) {},
	}
}

// Notify sets what is called with a tenant that has news.
func (p *Poller) Notify(changed func(types.NamespacedName)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.changed = changed
}

// Observe implements [Reports].
func (p *Poller) Observe(tenant types.NamespacedName, store, id string) (Tenant, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	o := cmp.Or(p.tenants[tenant], &observed{})
	o.store, o.id, p.tenants[tenant] = storekey.ID(store), id, o
	o.told = p.stores[o.store][id]
	return o.told, o.told.Quota > 0
}

// Forget implements [Reports].
func (p *Poller) Forget(tenant types.NamespacedName) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.tenants, tenant)
}

// Start polls until ctx ends.
func (p *Poller) Start(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := p.follow(ctx); err != nil {
			log.FromContext(ctx).V(1).Info("cannot ask the stores' proxies", "cause", err.Error())
		}
		var calls sync.WaitGroup
		for _, r := range p.replicas {
			calls.Go(func() { r.ask(ctx) })
		}
		calls.Wait()
		news, changed := p.take(slices.Collect(maps.Values(p.replicas)))
		for _, tenant := range news {
			changed(tenant)
		}
	}, interval)
	for _, r := range p.replicas {
		r.close()
	}
	return nil
}

// take merges the replicas' last answers, and returns the tenants that have news.
func (p *Poller) take(replicas []*replica) (news []types.NamespacedName, changed func(types.NamespacedName)) {
	stores, delays := map[string]Report{}, map[string]time.Duration{}
	for _, r := range replicas {
		if stores[r.store] == nil {
			stores[r.store] = Report{}
		}
		for id, tenant := range r.report {
			stores[r.store][id] = stores[r.store][id].merge(tenant)
			delays[id] += r.newDelay(id, tenant.Delay)
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stores = stores
	for name, o := range p.tenants {
		o.delay += delays[o.id]
		was, is := o.told, stores[o.store][o.id]
		if was.Quota != is.Quota || was.Full() != is.Full() || was.Throttled != is.Throttled || max(was.Used-is.Used, is.Used-was.Used) >= newsBytes {
			o.told, news = is, append(news, name)
		}
	}
	return news, p.changed
}

var delayMetric = prometheus.NewDesc("berth_tenant_store_delay_seconds_total",
	"How long the store's proxy has delayed the tenant's writes, added up.", []string{"namespace", "tenant"}, nil)

// Describe implements [prometheus.Collector].
func (*Poller) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- delayMetric }

// Collect implements [prometheus.Collector].
func (p *Poller) Collect(metrics chan<- prometheus.Metric) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for name, o := range p.tenants {
		metrics <- prometheus.MustNewConstMetric(delayMetric, prometheus.CounterValue, o.delay.Seconds(), name.Namespace, name.Name)
	}
}
