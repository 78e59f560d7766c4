// Package tenant is the TenantCluster controller. chain.go lists what it does.
package tenant

import (
	"context"
	"net/netip"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controlloop"
	"berth.dev/berth/service/internal/etcd"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/requirement"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
	"berth.dev/berth/service/internal/tenant/summary"
	"berth.dev/berth/service/internal/tenantclient"
)

// Config is what the controller needs. The operator's flags explain the settings.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores

	Namespace     string
	Components    v1alpha1.Components
	Releases      []string       `config:"optional"`
	DefaultHost   string         `config:"optional"`
	BlockedRanges []netip.Prefix `config:"optional"`
	FailedAfter   time.Duration
	Workers       int
}

// Setup adds the controller to a manager. Its probes and sessions end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, config Config) error {
	if err := requirement.Check(config); err != nil {
		return err
	}
	wake := make(chan event.TypedGenericEvent[types.NamespacedName])
	changed := func(tenant types.NamespacedName) {
		select {
		case wake <- event.TypedGenericEvent[types.NamespacedName]{Object: tenant}:
		case <-ctx.Done():
		}
	}
	prober, sessions := tenantclient.NewProber(ctx, changed), tenantclient.NewSessions(ctx, changed)
	leave := func(tenant types.NamespacedName) {
		prober.Forget(tenant)
		sessions.Disconnect(tenant)
	}
	steps := resources(config, prober, sessions)
	if steps.Err != nil {
		return steps.Err
	}

	recorder := mgr.GetEventRecorder(owned.Manager)
	runner, err := chain.New(chain.Config[*v1alpha1.TenantCluster, *controllercontext.Context]{
		Name:             name,
		Client:           config.Objects.Client,
		LiveReader:       config.Objects.Live,
		Finalizer:        key.Finalizer,
		NewObject:        func() *v1alpha1.TenantCluster { return &v1alpha1.TenantCluster{} },
		NewContext:       controllercontext.New,
		Resources:        steps.List,
		PauseAnnotations: controlloop.PauseAnnotations,
		Summarize:        func(cc *controllercontext.Context) { summary.Write(cc, config.FailedAfter) },
		Gone:             leave,
		Paused:           leave,
		StatusWritten: func(before, after *v1alpha1.TenantCluster) {
			if transition, ok := summary.Event(before, after); ok {
				transition.Record(recorder, after)
			}
		},
	})
	if err != nil {
		return err
	}
	return watch(ctx, mgr, runner, wake, config.Workers)
}
