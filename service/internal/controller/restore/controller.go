// Package restore is the TenantRestore controller. chain.go lists what it does.
//
// A restore holds the tenant through its keyring, stages the backup beside the old
// data, and switches to it in one write of that keyring. Before that write any end
// leaves the old data, and after it any end leaves the new. The old data is then kept,
// and an undo is a restore whose source is that data.
package restore

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	"berth.dev/berth/service/internal/kube/foreign"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
)

const (
	name      = "tenantrestore"
	finalizer = "berth.dev/restore"
	workers   = 8
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores
	Buckets bucket.Buckets
	// Namespace is Berth's own, where the keyrings are.
	Namespace string
}

// Setup adds the controller to a manager. Its jobs end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, names *foreign.Names, config Config) error {
	wake, wakeups := controlloop.Wakeups(ctx)
	readings, copies := jobs.New[controllercontext.Backup](ctx, jobs.Heavy, wake), jobs.New[struct{}](ctx, jobs.Heavy, wake)
	runner, err := newRunner(config, readings, copies, mgr.GetEventRecorder(owned.Manager), time.Now)
	if err != nil {
		return err
	}
	return watch(mgr, names, runner, wakeups)
}

func newRunner(
	config Config, readings jobs.Jobs[controllercontext.Backup], copies jobs.Jobs[struct{}], recorder events.EventRecorder, now func() time.Time,
) (reconcile.Reconciler, error) {
	if err := requirement.Check(config); err != nil {
		return nil, err
	}
	stop := func(restore types.NamespacedName) {
		readings.Stop(restore)
		copies.Stop(restore)
	}
	return controlloop.NewRunner(config.Objects, resources(config, readings, copies), chain.Config[*v1alpha1.TenantRestore, *controllercontext.Context]{
		Name:          name,
		Finalizer:     finalizer,
		NewContext:    controllercontext.New,
		Summarize:     summarize,
		Gone:          stop,
		Paused:        stop,
		Now:           now,
		StatusWritten: controlloop.Record(recorder, transitions),
	})
}
