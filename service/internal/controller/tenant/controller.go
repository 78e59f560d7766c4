// Package tenant is the TenantCluster controller. chain.go lists what it does.
package tenant

import (
	"context"
	"net/netip"
	"runtime"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/startqueue"
	"berth.dev/berth/service/internal/controller/tenant/summary"
	"berth.dev/berth/service/internal/gatewayname"
	"berth.dev/berth/service/internal/kube/clusterapi"
	"berth.dev/berth/service/internal/kube/foreign"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/optional"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/proxyreport"
	"berth.dev/berth/service/internal/tenantapi"
)

// Config is what the controller needs. The operator's flags explain the settings.
type Config struct {
	Objects owned.Objects
	Foreign *foreign.Names
	Stores  etcd.Stores
	Reports *proxyreport.Poller
	// ClusterDomain returns the DNS domain of the management cluster.
	ClusterDomain func(context.Context) (string, error)
	// Sessions are opened and closed here, and shared with the pools.
	Sessions *tenantapi.Sessions
	// ClusterAPI holds the kinds that Objects can read where Cluster API is installed.
	ClusterAPI *optional.Kinds

	Namespace           string
	Components          v1alpha1.Components
	Releases            []string       `config:"optional"`
	DefaultHost         string         `config:"optional"`
	BlockedRanges       []netip.Prefix `config:"optional"`
	IPv4Only            bool           `config:"optional"`
	LoadBalancerOnNodes bool           `config:"optional"`
	GracePeriod         time.Duration  `config:"optional"`
	CostLabels          []string       `config:"optional"`
	FailedAfter         time.Duration
	Workers             int
	ConcurrentStarts    int
	Gateway             gatewayname.Gateway `config:"optional"`
}

// background is the work on tenants that goes on between passes.
type background struct {
	probes   tenantapi.Probes
	tenants  tenantapi.Tenants
	reports  proxyreport.Reports
	moves    jobs.Jobs[error]
	rewrites jobs.Jobs[struct{}]
	parses   jobs.Jobs[tenantapi.Set]
	starts   *startqueue.Queue

	balancers tenantapi.Balancers
	answers   jobs.Jobs[struct{}]
}

func (b background) leave(tenant types.NamespacedName) {
	b.probes.Forget(tenant)
	b.tenants.Disconnect(tenant)
	b.reports.Forget(tenant)
	b.moves.Stop(tenant)
	b.rewrites.Stop(tenant)
	b.parses.Stop(tenant)
	b.answers.Stop(tenant)
	b.starts.Leave(tenant, time.Now())
}

// Setup adds the controller to a manager. Its probes and sessions end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, config Config) error {
	if err := requirement.Check(config); err != nil {
		return err
	}
	changed, wake := controlloop.Wakeups(ctx)
	config.Sessions.Notify(changed)
	config.Reports.Notify(changed)
	work := background{
		probes:   tenantapi.NewProber(ctx, changed),
		tenants:  config.Sessions,
		reports:  config.Reports,
		starts:   startqueue.New(config.ConcurrentStarts, changed),
		moves:    jobs.New[error](ctx, jobs.Heavy, changed),
		rewrites: jobs.New[struct{}](ctx, jobs.Heavy, changed),
		parses:   jobs.New[tenantapi.Set](ctx, jobs.Heavy, changed),

		balancers: config.Sessions,
		answers:   jobs.New[struct{}](ctx, jobs.Unlimited, changed),
	}

	recorder := mgr.GetEventRecorder(owned.Manager)
	runner, err := controlloop.NewRunner(config.Objects, resources(config, work), chain.Config[*v1alpha1.TenantCluster, *controllercontext.Context]{
		Name:            name,
		Finalizer:       key.Finalizer,
		NewContext:      controllercontext.New,
		PausedBy:        clusterapi.PausedByOwners(config.Objects.Client),
		Summarize:       func(cc *controllercontext.Context) { summary.Write(cc, config.FailedAfter) },
		SummarizePaused: summary.Paused,
		Gone:            work.leave,
		Paused:          work.leave,
		StatusWritten:   controlloop.Record(recorder, summary.Events),
	})
	if err != nil {
		return err
	}
	return watch(ctx, mgr, controlloop.InTurns(runtime.GOMAXPROCS(0), runner), wake, config)
}
