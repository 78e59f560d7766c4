package backups

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/seeded"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestMain(m *testing.M) { seeded.Run(m, 200) }

const (
	minute, hour = time.Minute, time.Hour
	done, failed = v1alpha1.TaskComplete, v1alpha1.TaskFailed
)

func destination(bucket string) *v1alpha1.Destination {
	return &v1alpha1.Destination{S3: v1alpha1.S3{Bucket: bucket}}
}

// made returns a scheduled backup that was made some time before noon, and took no time.
func made(name string, ago time.Duration, phase v1alpha1.TaskPhase, edits ...func(*v1alpha1.TenantBackup)) *v1alpha1.TenantBackup {
	tenant, at := tt.Tenant("team", "demo"), metav1.NewTime(tt.Now.Add(-ago))
	tenant.Status.ID = tt.ID
	backup := desired(tenant, time.Time{})
	backup.Name, backup.CreationTimestamp, backup.Finalizers = name, at, []string{"berth.dev/backup"}
	backup.Status.TaskStatus = v1alpha1.TaskStatus{
		Phase: phase, StartedAt: &at, FinishedAt: &at, Location: "file-" + name, Destination: destination("backups"),
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: "Simulated", Message: "Its own words."}},
	}
	for _, edit := range edits {
		edit(backup)
	}
	return backup
}

func manual(b *v1alpha1.TenantBackup)  { b.Labels = nil }
func earlier(b *v1alpha1.TenantBackup) { b.Labels[v1alpha1.TenantIDLabel] = "earlier" }
func stalled(b *v1alpha1.TenantBackup) {
	b.Status.Conditions = append(b.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue})
}

func restore(phase v1alpha1.TaskPhase, spec v1alpha1.TenantRestoreSpec) *v1alpha1.TenantRestore {
	r := &v1alpha1.TenantRestore{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "undo"}, Spec: spec}
	r.Status.Phase = phase
	return r
}

// with gives a Ready tenant a schedule that keeps two, and stores the objects.
func with(schedule string, objects ...client.Object) func(*tt.World) {
	return func(w *tt.World) {
		w.Tenant.Spec.Backup = v1alpha1.Backup{Schedule: schedule, Keep: 2, Destination: destination("backups")}
		w.Running()
		w.Put(objects...)
	}
}

// times are those of status.backup: last scheduled, last complete and next, with "-" for none.
func times(_ *tt.World, pass tt.Pass) string {
	var words []string
	status := pass.Object.Status.Backup
	for _, at := range []*metav1.Time{status.LastScheduled, status.LastComplete, status.Next} {
		if words = append(words, "-"); at != nil {
			words[len(words)-1] = at.UTC().Format("15:04")
		}
	}
	return strings.Join(words, " ")
}

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func result(condition string, requeue time.Duration, writes ...string) tt.Result {
	return tt.Result{Conditions: tt.Conditions{"BackupCurrent": condition}, RequeueAfter: requeue, Writes: writes}
}

const (
	current = "True Complete"
	// At noon, halfPast is due in half an hour, and hourly is due.
	halfPast, hourly = "30 * * * *", "@hourly"
	create           = "create TenantBackup demo-ID-"
)

func TestSchedule(t *testing.T) {
	tt.Run(t, ensureCreated, times, tt.Cases[string]{
		"no schedule": {
			Reason: "Without a schedule nothing is made or pruned, and only the newest backup is reported.",
			Given:  with("", made("a", hour, done, manual), made("b", 2*hour, done), made("c", 3*hour, done), made("d", 4*hour, done)),
			State:  "- 11:00 -",
		},
		"first start": {
			Reason: "A tenant that has not been created has nothing to back up.",
			Given:  func(w *tt.World) { w.Tenant.Spec.Backup.Schedule = hourly; w.Addressed() },
			Want:   result("False Provisioning", 0), State: "- - -",
		},
		"first backup": {
			Reason: "The first does not wait for the schedule, whatever an earlier tenant of the name left.",
			Given:  with(halfPast, made("old", minute, done, earlier)),
			Want:   result("False Pending", minute, create+"first"), State: "12:00 - 12:01",
		},
		"not due": {
			Reason: "The next pass comes when the next backup is due.",
			Given:  with(halfPast, made("a", 30*minute, done)),
			Want:   result(current, 30*minute), State: "11:30 11:30 12:30", Says: []string{"TenantBackup a"},
		},
		"due": {
			Reason: "Making the next one leaves the condition True.",
			Given:  with(hourly, made("a", hour, done)),
			Want:   result(current, hour, create+"20260101-120000"), State: "12:00 11:00 13:00",
		},
		"many slots missed": {
			Reason: "One backup makes up for all, and until it is complete the old one is not current.",
			Given:  with(halfPast, made("a", 9*hour, done)),
			Want:   result("False Overdue", 30*minute, create+"20260101-033000"), State: "12:00 03:00 12:30",
		},
		"still running": {
			Reason: "A tenant's backups do not overlap, and a slow one is not yet overdue.",
			Given:  with("* * * * *", made("a", hour, done), made("b", 20*minute, v1alpha1.TaskRunning)),
			Want:   result(current, 11*minute), State: "11:40 11:00 11:41",
		},
		"a user's is running": {
			Reason: "The schedule waits for it too.",
			Given:  with(hourly, made("a", hour, done), made("b", minute, v1alpha1.TaskRunning, manual)),
			Want:   result(current, timeToStart), State: "11:00 11:00 12:00",
		},
		"a user's never ends": {
			Reason: "It neither holds up the schedule nor lets an old backup pass for current.",
			Given:  with(hourly, made("a", 9*hour, done), made("b", 8*hour, v1alpha1.TaskRunning, manual)),
			Want:   result("False Overdue", hour, create+"20260101-040000"), State: "12:00 03:00 13:00", Says: []string{"2026-01-01T03:00:00Z"},
		},
		"a user's cannot start": {
			Reason: "It does not hold up the schedule.",
			Given:  with(hourly, made("a", hour, done), made("b", minute, v1alpha1.TaskPending, manual, stalled)),
			Want:   result(current, hour, create+"20260101-120000"), State: "12:00 11:00 13:00",
		},
		"pending for long": {
			Reason: "The condition repeats why, and no second one piles up.",
			Given:  with(hourly, made("a", 2*hour, done), made("b", hour, v1alpha1.TaskPending)),
			Want:   result("False Overdue", 10*minute), State: "11:00 10:00 12:00", Says: []string{"TenantBackup b", "Simulated: Its own words."},
		},
		"stalled": {
			Reason: "What needs the user is told at once.",
			Given:  with(halfPast, made("a", hour, done), made("b", minute, v1alpha1.TaskPending, stalled)),
			Want:   result("False Overdue", 9*minute), State: "11:59 11:00 12:30",
		},
		"create refused": {
			Reason: "It is tried again, and is no error of the tenant's.",
			Given:  func(w *tt.World) { with(hourly)(w); w.RefuseAll(create+"first", errors.New("simulated quota")) },
			Want:   result("False Overdue", retry), State: "- - -", Says: []string{"simulated quota"},
		},
		"create refused once": {
			Reason: "One failed request does not make the condition flap.",
			Given: func(w *tt.World) {
				with(hourly, made("a", hour, done))(w)
				w.RefuseAll(create+"20260101-120000", errors.New("simulated"))
			},
			Want: result(current, retry), State: "11:00 11:00 12:00",
		},
	})
}

func TestFailedBackupsAreTriedAgain(t *testing.T) {
	const daily = "0 0 * * *"
	tt.Run(t, ensureCreated, times, tt.Cases[string]{
		"once": {
			Reason: "The first retry comes after a minute.",
			Given:  with(daily, made("a", hour, done), made("b", minute, failed)),
			Want:   result("False BackupFailed", minute, create+"20260101-120000"), State: "12:00 11:00 12:01",
			Says: []string{"TenantBackup b", "Simulated: Its own words."},
		},
		"again and again": {
			Reason: "The wait grows to an hour.",
			Given:  with(daily, made("a", 5*minute, failed), made("b", hour, failed), made("c", 2*hour, failed)),
			Want:   result("False BackupFailed", 55*minute), State: "11:55 - 12:55",
		},
		"destination fixed": {
			Reason: "A new destination is tried soon.",
			Given: func(w *tt.World) {
				with(daily, made("a", 5*minute, failed), made("b", hour, failed))(w)
				w.Tenant.Spec.Backup.Destination = destination("fixed")
			},
			Want: result("False BackupFailed", minute, create+"20260101-115600"), State: "12:00 - 12:01",
		},
		"retry running": {
			Reason: "The failure stands until a backup is complete.",
			Given:  with(daily, made("a", 0, v1alpha1.TaskRunning), made("b", minute, failed)),
			Want:   result("False BackupFailed", minute), State: "12:00 - 12:01",
		},
		"made up for by hand": {
			Reason: "Any complete backup ends the failure.",
			Given:  with(daily, made("a", minute, done, manual), made("b", hour, failed)),
			Want:   result(current, 12*hour), State: "11:00 11:59 00:00",
		},
		"a user's failed": {
			Reason: "That is not the schedule's failure.",
			Given:  with(daily, made("a", minute, failed, manual), made("b", hour, done)),
			Want:   result(current, 12*hour), State: "11:00 11:00 00:00",
		},
	})
}

func TestRetention(t *testing.T) {
	const state = "11:30 11:30 12:30"
	three := func(more ...client.Object) func(*tt.World) {
		return with(halfPast, append(more, made("a", 30*minute, done), made("b", 2*hour, done), made("c", 3*hour, done))...)
	}
	kept, pruned := result(current, 30*minute), result(current, 30*minute, "patch TenantBackup c", "delete TenantBackup c")

	tt.Run(t, ensureCreated, times, tt.Cases[string]{
		"one too many": {
			Reason: "The oldest goes. Failed ones, a user's, and those of other tenants take no place and stay.",
			Given: three(made("failed", hour, failed), made("manual", 9*hour, done, manual), made("old", 9*hour, done, earlier),
				made("other", 9*hour, done, func(b *v1alpha1.TenantBackup) { b.Spec.ClusterName = "other" }),
				made("moved", 9*hour, done, func(b *v1alpha1.TenantBackup) { b.Status.TenantID = "earlier" })),
			Want: pruned, State: state,
		},
		"failures": {
			Reason: "Only three are kept.",
			Given: with(halfPast, made("a", 30*minute, done),
				made("f1", hour, failed), made("f2", 2*hour, failed), made("f3", 3*hour, failed), made("c", 4*hour, failed)),
			Want: pruned, State: state,
		},
		"being restored": {Given: three(restore(v1alpha1.TaskRunning, v1alpha1.TenantRestoreSpec{BackupName: "c"})), Want: kept, State: state},
		"being restored by location": {
			Given: three(restore("", v1alpha1.TenantRestoreSpec{Source: &v1alpha1.BackupSource{Location: "file-c"}})), Want: kept, State: state,
		},
		"restored": {Given: three(restore(done, v1alpha1.TenantRestoreSpec{BackupName: "c"})), Want: pruned, State: state},
	})
}

func TestPruningErasesTheFile(t *testing.T) {
	w, oldest, newest := tt.NewWorld(t), made("c", 3*hour, done), made("a", 30*minute, done)
	with(halfPast, newest, made("b", 2*hour, done), oldest)(w)
	w.Call(ensureCreated(w))
	testenv.Equal(t, "both exist", true, w.Find(oldest) && w.Find(newest))
	testenv.Equal(t, "policies", []v1alpha1.DeletionPolicy{"Delete", "Retain"}, []v1alpha1.DeletionPolicy{oldest.Spec.DeletionPolicy, newest.Spec.DeletionPolicy})
}

// lagging is a cache that has only some objects.
type lagging struct {
	client.Client
	cache client.Reader
}

func (l lagging) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return l.cache.List(ctx, list, options...)
}

func TestAStaleCacheMakesAndPrunesNothing(t *testing.T) {
	w := tt.NewWorld(t)
	cached := []client.Object{made("a", hour, done), made("b", 2*hour, done), made("c", 3*hour, done)}
	with(hourly, append(cached, made("new", 0, v1alpha1.TaskRunning), restore("", v1alpha1.TenantRestoreSpec{BackupName: "c"}))...)(w)
	r := newResource(w)
	r.config.Objects.Client = lagging{w.Objects.Client, testenv.NewCluster(t, cached...).Direct}
	testenv.Equal(t, "writes", nil, w.Call(r.EnsureCreated).Result.Writes)
}

func TestALostStatusMakesNoSecondBackup(t *testing.T) {
	w := tt.NewWorld(t)
	with(hourly, made("a", hour, done))(w)
	testenv.Equal(t, "first pass", []string{create + "20260101-120000"}, w.Call(ensureCreated(w)).Result.Writes)
	w.Tenant.Status.Backup, w.Now = v1alpha1.BackupStatus{}, w.Now.Add(5*time.Second)
	testenv.Equal(t, "second pass", nil, w.Call(ensureCreated(w)).Result.Writes)
}

func TestConditionGoesWithTheSchedule(t *testing.T) {
	w := tt.NewWorld(t)
	with("")(w)
	before := w.Tenant.DeepCopy().Status.Conditions
	w.Hold(v1alpha1.ConditionBackupCurrent)
	testenv.Equal(t, "conditions", before, w.Call(ensureCreated(w)).Object.Status.Conditions)
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, times, tt.Cases[string]{
		"backups": {
			Reason: "They outlive the tenant.",
			Given:  func(w *tt.World) { with(hourly, made("a", hour, done))(w); w.Terminating() }, State: "- - -",
		},
	})
}
