// Package collector turns the statuses in the operator's cache into metrics, at the time of a scrape.
// It keeps no series, so those of a deleted object go with it. What is not known has no series.
package collector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	dto "github.com/prometheus/client_model/go"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/project"
	"berth.dev/berth/service/internal/kube/costlabel"
)

// readTimeout bounds a wait for a cache that is still being filled.
const readTimeout = 5 * time.Second

var (
	buildInfo = describe("berth_build_info", "The operator's version. Always 1.", "version")
	leader    = describe("berth_leader", "1 in the replica that works, and 0 in a standby. Only the leader reports on the fleet.")
)

// Cached returns the cache's own objects of a kind, which nobody may change.
type Cached func(ctx context.Context, kind client.Object) ([]any, error)

// Collector is a Prometheus gatherer, and a runnable of the manager that elects the leader.
type Collector struct {
	cached     Cached
	costLabels costlabel.Keys
	leading    atomic.Bool
}

// New returns a collector that reads a cache.
func New(cached Cached, costLabels ...string) *Collector {
	return &Collector{cached: cached, costLabels: costLabels}
}

// Start reports on the fleet until ctx ends. The manager calls it only in the leader, so that a sum counts nothing twice.
func (c *Collector) Start(ctx context.Context) error {
	c.leading.Store(true)
	<-ctx.Done()
	c.leading.Store(false)
	return nil
}

// Gather implements Prometheus' Gatherer. It leaves the order of the series, and their checks, to the Gatherers that it is one of.
func (c *Collector) Gather() ([]*dto.MetricFamily, error) {
	all := newCollection()
	out := series{metrics: all}
	out.gauge(buildInfo, 1, project.Build().Version)
	if !c.leading.Load() {
		out.gauge(leader, 0)
		return slices.Collect(maps.Values(all.families)), nil
	}
	out.gauge(leader, 1)

	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	spent := costs{labels: c.costLabels, now: time.Now().Truncate(time.Second), requests: map[owner]corev1.ResourceList{}}
	// A failed scrape is seen. Part of a fleet would pass for the whole.
	err := errors.Join(
		collect(ctx, c.cached, all, &corev1.Pod{}, spent.addPod),
		collect(ctx, c.cached, all, &corev1.PersistentVolumeClaim{}, spent.addDisk),
		collect(ctx, c.cached, all, &v1alpha1.TenantCluster{}, spent.collectTenant),
		collect(ctx, c.cached, all, &v1alpha1.TenantPool{}, collectPool),
		collect(ctx, c.cached, all, &v1alpha1.TenantCluster{}, collectTenant),
		collect(ctx, c.cached, all, &v1alpha1.DataStore{}, collectStore),
		collect(ctx, c.cached, all, &v1alpha1.FleetRollout{}, collectRollout))
	return slices.Collect(maps.Values(all.families)), err
}

func collect[T client.Object](ctx context.Context, cached Cached, into *collection, kind T, one func(*collection, T)) error {
	objects, err := cached(ctx, kind)
	if err != nil {
		return fmt.Errorf("cannot read the cache's %T: %w", kind, err)
	}
	for _, object := range objects {
		one(into, object.(T))
	}
	return nil
}
