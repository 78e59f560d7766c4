package backups

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

// observed is what there is of one tenant's backups. It shares memory with the cache.
type observed struct {
	// backups are newest first, without those that are being deleted.
	backups []*v1alpha1.TenantBackup
	// restores are the namespace's unfinished ones.
	restores []*v1alpha1.TenantRestore
}

func observe(ctx context.Context, reader client.Reader, tenant *v1alpha1.TenantCluster) (seen observed, err error) {
	var backups v1alpha1.TenantBackupList
	var restores v1alpha1.TenantRestoreList
	for _, list := range []client.ObjectList{&backups, &restores} {
		if err := reader.List(ctx, list, client.InNamespace(tenant.Namespace), client.UnsafeDisableDeepCopy); err != nil {
			return observed{}, fmt.Errorf("cannot list the backups and restores of namespace %s: %w", tenant.Namespace, err)
		}
	}
	for i := range backups.Items {
		if backup := &backups.Items[i]; backup.DeletionTimestamp == nil && belongs(backup, tenant) {
			seen.backups = append(seen.backups, backup)
		}
	}
	slices.SortFunc(seen.backups, func(a, b *v1alpha1.TenantBackup) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	for i := range restores.Items {
		if restore := &restores.Items[i]; !restore.Status.Finished() {
			seen.restores = append(seen.restores, restore)
		}
	}
	return seen, nil
}

// belongs leaves out the backups of an earlier tenant of the same name, which may be all that is left of it.
func belongs(backup *v1alpha1.TenantBackup, tenant *v1alpha1.TenantCluster) bool {
	other := func(id string) bool { return id != "" && id != tenant.Status.ID }
	return key.Names(backup.Spec.ClusterName, tenant.Name) && !other(backup.Labels[v1alpha1.TenantIDLabel]) && !other(backup.Status.TenantID)
}

// newest returns the newest backup that passes every test, or nil.
func (o observed) newest(tests ...func(*v1alpha1.TenantBackup) bool) *v1alpha1.TenantBackup {
	for _, backup := range o.backups {
		if !slices.ContainsFunc(tests, func(test func(*v1alpha1.TenantBackup) bool) bool { return !test(backup) }) {
			return backup
		}
	}
	return nil
}

// failures returns the scheduled backups that have failed since any backup was last complete, newest first.
func (o observed) failures() (found []*v1alpha1.TenantBackup) {
	for _, backup := range o.backups {
		if complete(backup) {
			break
		} else if scheduled(backup) && backup.Status.Phase == v1alpha1.TaskFailed {
			found = append(found, backup)
		}
	}
	return found
}

func scheduled(b *v1alpha1.TenantBackup) bool {
	return b.Labels[v1alpha1.ScheduledLabel] == "true" && b.Labels[v1alpha1.TenantIDLabel] != ""
}

func complete(b *v1alpha1.TenantBackup) bool   { return b.Status.Phase == v1alpha1.TaskComplete }
func running(b *v1alpha1.TenantBackup) bool    { return b.Status.Phase == v1alpha1.TaskRunning }
func unfinished(b *v1alpha1.TenantBackup) bool { return !b.Status.Finished() }
