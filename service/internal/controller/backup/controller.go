// Package backup is the TenantBackup controller. chain.go lists what it does.
package backup

import (
	"context"
	"time"

	"github.com/giantswarm/microerror"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/backupstore/bucket"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/controller/backup/resource/upload"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/controlloop"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/requirement"
	"berth.dev/berth/service/internal/store/etcd"
)

const (
	name      = "tenantbackup"
	finalizer = "berth.dev/backup"
	workers   = 4
	// firstPause is the wait before a second try. All waits together outlast the next check of a store's health.
	firstPause = 2 * time.Second
)

// Config is what the controller needs.
type Config struct {
	Objects owned.Objects
	Stores  etcd.Stores
	Buckets bucket.Buckets
	Secrets upload.Secrets
	// Namespace is Berth's own, where the keyrings are.
	Namespace string
}

// background is the work on backups that goes on between passes.
type background struct {
	uploads  jobs.Jobs[upload.Result]
	erasures jobs.Jobs[struct{}]
	pause    time.Duration
}

func (b background) leave(backup types.NamespacedName) {
	b.uploads.Stop(backup)
	b.erasures.Stop(backup)
}

// Setup adds the controller to a manager. Its jobs end with ctx.
func Setup(ctx context.Context, mgr manager.Manager, config Config) error {
	if err := requirement.Check(config); err != nil {
		return err
	}
	ended, wake := controlloop.Wakeups(ctx)
	work := background{uploads: jobs.New[upload.Result](ctx, jobs.Heavy, ended), erasures: jobs.New[struct{}](ctx, jobs.Heavy, ended), pause: firstPause}
	runner, err := newRunner(config, work, mgr.GetEventRecorder(owned.Manager))
	if err != nil {
		return err
	}
	return microerror.Mask(controlloop.For(mgr, name, workers, &v1alpha1.TenantBackup{}).WatchesRawSource(wake).Complete(runner))
}

func newRunner(config Config, work background, recorder events.EventRecorder) (reconcile.Reconciler, error) {
	return controlloop.NewRunner(config.Objects, resources(config, work), chain.Config[*v1alpha1.TenantBackup, *controllercontext.Context]{
		Name:          name,
		Finalizer:     finalizer,
		NewContext:    controllercontext.New,
		Summarize:     summarize,
		Gone:          work.leave,
		Paused:        work.leave,
		StatusWritten: controlloop.Record(recorder, transitions),
	})
}
