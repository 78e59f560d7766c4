// Package collector turns the statuses in the operator's cache into metrics, at the time of a scrape.
// It keeps no series, so those of a deleted object go with it. What is not known has no series.
package collector

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
)

// readTimeout bounds a wait for a cache that is still being filled.
const readTimeout = 5 * time.Second

var (
	buildInfo = describe("berth_build_info", "The operator's version. Always 1.", "version")
	leader    = describe("berth_leader", "1 in the replica that works, and 0 in a standby. Only the leader reports on the fleet.")
)

// Collector is a Prometheus collector, and a runnable of the manager that elects the leader.
type Collector struct {
	cache   client.Reader
	leading atomic.Bool
}

// New returns a collector that reads cache.
func New(cache client.Reader) *Collector { return &Collector{cache: cache} }

// Start reports on the fleet until ctx ends. The manager calls it only in the leader, so that a sum counts nothing twice.
func (c *Collector) Start(ctx context.Context) error {
	c.leading.Store(true)
	<-ctx.Done()
	c.leading.Store(false)
	return nil
}

// Describe announces nothing, since which metrics exist depends on the fleet.
func (*Collector) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (c *Collector) Collect(metrics chan<- prometheus.Metric) {
	all := &collection{metrics: metrics}
	out, leading := series{metrics: all}, c.leading.Load()
	out.gauge(buildInfo, 1, project.Build().Version)
	if !leading {
		out.gauge(leader, 0)
		return
	}
	out.gauge(leader, 1)

	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	tenants, stores, rollouts := &v1alpha1.TenantClusterList{}, &v1alpha1.DataStoreList{}, &v1alpha1.FleetRolloutList{}
	for _, list := range []client.ObjectList{tenants, stores, rollouts} {
		if err := c.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			// A failed scrape is seen. Part of a fleet would pass for the whole.
			metrics <- prometheus.NewInvalidMetric(leader, fmt.Errorf("cannot read the cache's %T: %w", list, err))
			return
		}
	}
	for i := range tenants.Items {
		collectTenant(all, &tenants.Items[i])
	}
	for i := range stores.Items {
		collectStore(all, &stores.Items[i])
	}
	for i := range rollouts.Items {
		collectRollout(all, &rollouts.Items[i])
	}
}
