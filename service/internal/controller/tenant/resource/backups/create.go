package backups

import (
	"context"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/schedule"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
)

const (
	// retry is the wait after a request that failed.
	retry = 10 * time.Second
	// maxPruned keeps a pass short. Each deletion starts another.
	maxPruned = 10
)

// EnsureCreated tells of a fault of the backups only in BackupCurrent: it is not one of the tenant.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	status := &cc.Object.Status
	seen, err := observe(ctx, r.config.Objects.Client, cc.Object)
	if err != nil {
		cc.Report(err)
		return nil
	}
	status.Backup.LastComplete, status.Backup.Next = nil, nil
	if newest := seen.newest(complete); newest != nil {
		status.Backup.LastComplete = newest.Status.StartedAt.DeepCopy()
	}
	switch {
	case cc.Spec.Backup.Schedule == "":
		meta.RemoveStatusCondition(&status.Conditions, v1alpha1.ConditionBackupCurrent)
		return nil
	case !cc.History().Started():
		cc.Await(v1alpha1.ConditionBackupCurrent, "the tenant's first start")
		return nil
	}
	schedule, err := schedule.Parse(cc.Spec.Backup.Schedule)
	if err != nil {
		return err
	}

	p := decide(cc.Spec.Backup, schedule, status.Backup.LastScheduled, seen, cc.Now)
	if p.start || len(p.prune) > 0 {
		if err = r.act(ctx, cc, schedule); err != nil {
			log.FromContext(ctx).Error(err, "cannot keep the schedule of backups")
			cc.RequeueAfter(retry)
		}
		p = decide(cc.Spec.Backup, schedule, status.Backup.LastScheduled, seen, cc.Now)
	}
	report(cc, schedule, seen, p, err)
	return nil
}

// act decides again from the API server's own state, since the cache may lack a backup or restore that was just made.
func (r *Resource) act(ctx context.Context, cc *controllercontext.Context, schedule cron.Schedule) error {
	seen, err := observe(ctx, r.config.Objects.Live, cc.Object)
	if err != nil {
		return err
	}
	status := &cc.Object.Status.Backup
	p := decide(cc.Spec.Backup, schedule, status.LastScheduled, seen, cc.Now)
	if p.start {
		backup := desired(cc.Object, p.due)
		if err := r.config.Objects.Client.Create(ctx, backup); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("cannot create TenantBackup %s: %w", backup.Name, err)
		}
		status.LastScheduled = new(metav1.NewTime(cc.Now))
	}
	for _, backup := range p.prune[:min(len(p.prune), maxPruned)] {
		if err := r.erase(ctx, backup); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("cannot prune TenantBackup %s: %w", backup.Name, err)
		}
	}
	return nil
}

// erase sets the policy only now, so that the loss of the namespace erases no backup.
func (r *Resource) erase(ctx context.Context, seen *v1alpha1.TenantBackup) error {
	backup := seen.DeepCopy()
	if backup.Spec.DeletionPolicy != v1alpha1.DeletionPolicyDelete {
		backup.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
		if err := r.config.Objects.Client.Patch(ctx, backup, client.MergeFromWithOptions(seen, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
	}
	log.FromContext(ctx).Info("pruning a backup", "backup", backup.Name, "location", backup.Status.Location)
	return r.config.Objects.Client.Delete(ctx, backup, client.Preconditions{UID: &backup.UID})
}

// EnsureDeleted does nothing: backups outlive their tenant.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
