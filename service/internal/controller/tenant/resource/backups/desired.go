package backups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/kube/naming"
)

const (
	defaultKeep = 7
	keepFailed  = 3
)

// retryAfter is the wait after one, two, and more failures in a row.
var retryAfter = [keepFailed]time.Duration{time.Minute, 10 * time.Minute, time.Hour}

// plan is what a schedule asks for.
type plan struct {
	// last is when a backup was last scheduled, and due when the next is. Both are zero before the first.
	last, due time.Time
	// start is true if the one that is due is to be made now.
	start bool
	prune []*v1alpha1.TenantBackup
}

// decide counts from the last backup and not from the last slot, so any number of missed slots make one backup.
func decide(spec v1alpha1.Backup, schedule cron.Schedule, recorded *metav1.Time, seen observed, now time.Time) plan {
	p := plan{prune: surplus(spec, seen)}
	newest := seen.newest(scheduled)
	if recorded != nil {
		p.last = recorded.Time
	}
	if newest != nil && newest.CreationTimestamp.After(p.last) {
		p.last = newest.CreationTimestamp.Time
	}
	if !p.last.IsZero() {
		p.due = schedule.Next(p.last.UTC())
	}
	if retry, ok := retryAt(spec, seen, p.last); ok && retry.Before(p.due) {
		p.due = retry
	}
	// A user's own backup that cannot start, or does not end, must not hold up the schedule.
	recent := func(b *v1alpha1.TenantBackup) bool { return now.Before(b.CreationTimestamp.Add(timeToEnd)) }
	p.start = !p.due.After(now) && seen.newest(scheduled, unfinished) == nil && seen.newest(running, recent) == nil
	return p
}

// retryAt returns when to make up for a scheduled backup that failed, or for all of them being deleted.
func retryAt(spec v1alpha1.Backup, seen observed, last time.Time) (time.Time, bool) {
	failures := seen.failures()
	if len(failures) == 0 {
		return last.Add(retryAfter[0]), seen.newest(scheduled) == nil
	}
	status, wait := failures[0].Status, retryAfter[min(len(failures), len(retryAfter))-1]
	// A new destination may be the cure.
	if status.Destination != nil && *status.Destination != *spec.Destination {
		wait = retryAfter[0]
	}
	if status.FinishedAt != nil && status.FinishedAt.After(last) {
		last = status.FinishedAt.Time
	}
	return last.Add(wait), true
}

// surplus returns the scheduled backups that retention has no place for, and that no restore needs.
func surplus(spec v1alpha1.Backup, seen observed) (found []*v1alpha1.TenantBackup) {
	room := map[v1alpha1.TaskPhase]int32{v1alpha1.TaskComplete: cmp.Or(spec.Keep, defaultKeep), v1alpha1.TaskFailed: keepFailed}
	for _, backup := range seen.backups {
		if !scheduled(backup) || unfinished(backup) {
			continue
		}
		room[backup.Status.Phase]--
		if room[backup.Status.Phase] < 0 && !slices.ContainsFunc(seen.restores, func(r *v1alpha1.TenantRestore) bool { return reads(r, backup) }) {
			found = append(found, backup)
		}
	}
	return found
}

func reads(restore *v1alpha1.TenantRestore, backup *v1alpha1.TenantBackup) bool {
	if source := restore.Spec.Source; source != nil {
		return strings.TrimLeft(strings.TrimSpace(source.Location), "/") == backup.Status.Location
	}
	return key.Names(restore.Spec.BackupName, backup.Name)
}

// desired is named after the time that it was due, so that a pass that is repeated makes no second one. It has no owner,
// and names no destination, so that it outlives the tenant, and a corrected destination counts while it is Pending.
func desired(tenant *v1alpha1.TenantCluster, due time.Time) *v1alpha1.TenantBackup {
	slot := "first"
	if !due.IsZero() {
		slot = due.UTC().Format("20060102-150405")
	}
	return &v1alpha1.TenantBackup{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: tenant.Namespace,
			Name:      fmt.Sprintf("%s-%s-%s", naming.Label(tenant.Name, 30), tenant.Status.ID, slot),
			Labels:    map[string]string{v1alpha1.ScheduledLabel: "true", v1alpha1.TenantIDLabel: tenant.Status.ID},
		},
		Spec: v1alpha1.TenantBackupSpec{ClusterName: tenant.Name, DeletionPolicy: v1alpha1.DeletionPolicyRetain},
	}
}
