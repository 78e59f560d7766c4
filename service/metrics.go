package service

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/giantswarm/microerror"
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"berth.dev/berth/flag"
	"berth.dev/berth/server"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/telemetry/collector"
	"berth.dev/berth/service/internal/telemetry/relay"
)

// monitoring holds the metrics that come from one manager. They can be served before it exists.
type monitoring struct {
	stores, tenants *prometheus.Registry
	fleet           atomic.Pointer[collector.Collector]
}

func newMonitoring() *monitoring {
	return &monitoring{stores: prometheus.NewRegistry(), tenants: prometheus.NewRegistry()}
}

func (m *monitoring) gatherFleet() ([]*dto.MetricFamily, error) {
	if fleet := m.fleet.Load(); fleet != nil {
		return fleet.Gather()
	}
	return nil, nil
}

// handler gives the tenants' metrics a page of their own, so that their bulk cannot fail the scrape that alerts rest on.
func (m *monitoring) handler(cluster *rest.Config, settings flag.Operator, ready func() error) (http.Handler, error) {
	// This client keeps client-go's rate limit, since strangers can cause its requests.
	reviews, err := kubernetes.NewForConfig(cluster)
	if err != nil {
		return nil, microerror.Mask(err)
	}
	pages := map[string]prometheus.Gatherer{"/metrics": prometheus.Gatherers{metrics.Registry, m.stores, prometheus.GathererFunc(m.gatherFleet)}}
	if settings.TenantMetricsInterval > 0 {
		pages["/metrics/tenants"] = m.tenants
	}
	return server.Handler(pages, server.NewReaders(reviews), ready), nil
}

func (m *monitoring) setup(mgr manager.Manager, settings flag.Operator, tenants relay.Tenants) error {
	// The cache's List would copy each object, even when it is asked for no deep copy.
	m.fleet.Store(collector.New(func(ctx context.Context, kind client.Object) ([]any, error) {
		informer, err := mgr.GetCache().GetInformer(ctx, kind)
		if err != nil {
			return nil, microerror.Mask(err)
		}
		return informer.(toolscache.SharedInformer).GetStore().List(), nil
	}, settings.CostLabels...))
	if err := mgr.Add(m.fleet.Load()); err != nil || settings.TenantMetricsInterval == 0 {
		return err
	}
	servers := relay.New(relay.Config{Cache: mgr.GetCache(), Tenants: tenants, Port: key.APIPort, Interval: settings.TenantMetricsInterval})
	return errors.Join(m.tenants.Register(servers), mgr.Add(servers))
}
