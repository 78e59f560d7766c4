package upload

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	bt "berth.dev/berth/service/internal/controller/backup/backuptest"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/reconcile/jobs"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
)

func newResource(w *bt.World, jobs jobs.Jobs[Result]) *Resource {
	r, err := New(Config{Sources: w.Sources, Buckets: w.Buckets, Jobs: jobs, Pause: time.Nanosecond})
	w.Must(err)
	return r
}

// file is the backup in the bucket, or else the reason for there being none.
type file struct {
	Prefix     string
	Keys, Data []string
	Reason     string
}

func observe(w *bt.World, cc *controllercontext.Context) file {
	header, entries := w.File()
	if header == nil {
		return file{Reason: cc.Condition(v1alpha1.ConditionReady).Reason}
	}
	found := file{Prefix: header.Record.Prefix, Keys: slices.Sorted(maps.Keys(header.Keys))}
	for _, entry := range entries {
		found.Data = append(found.Data, string(entry.Key))
	}
	return found
}

// during makes the backup Running, and has each of the next snapshots begin with one of the events.
func during(w *bt.World, events ...func() error) {
	w.Running()
	w.Store.Snapshots.During = func() (err error) {
		if len(events) > 0 {
			err, events = events[0](), events[1:]
		}
		return err
	}
}

func TestEnsureCreated(t *testing.T) {
	ends := func(phase v1alpha1.TaskPhase) bt.Result { return bt.Result{Phase: phase, StatusWritten: true} }
	complete, failed, pending := ends(v1alpha1.TaskComplete), ends(v1alpha1.TaskFailed), ends(v1alpha1.TaskPending)
	whole := file{Prefix: bt.Prefix, Keys: []string{"encryption-1.key"}, Data: []string{"/events/one", "/secrets/one"}}
	compacted := func() error { return chain.Transient(v1alpha1.ReasonDataStoreUnavailable, "simulated compaction") }

	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w, &jobstest.Inline[Result]{}).EnsureCreated }, observe, bt.Cases[file]{
		"only the tenant's own generation is copied": {Given: (*bt.World).Running, Want: complete, State: whole},
		"a forged status reaches no other data": {
			Given: func(w *bt.World) {
				w.Running()
				w.EditTenant(func(t *v1alpha1.TenantCluster) { t.Status.ID, t.Status.DataStore.Prefix = "neighbour", "/neighbour/1" })
			},
			Want: complete, State: whole,
		},
		"the cache is not asked for the keys": {
			Given: func(w *bt.World) {
				w.Running()
				w.Sources.Objects.Client = stale(w)
				w.EditKeyring(func(k *tenantrecord.Record) { k.Keys["new"] = []byte("key") })
			},
			Want: complete, State: file{Prefix: bt.Prefix, Keys: []string{"encryption-1.key", "new"}, Data: whole.Data},
		},
		"a compaction is tried again": {Given: func(w *bt.World) { during(w, compacted, compacted, compacted) }, Want: complete, State: whole},
		"but not for ever": {
			Given: func(w *bt.World) { during(w, compacted, compacted, compacted, compacted) },
			Want:  failed, State: file{Reason: "DataStoreUnavailable"}, Says: []string{"Simulated compaction"},
		},
		"an invalid error is not tried again": {
			Given: func(w *bt.World) {
				during(w, func() error { return chain.Invalid(v1alpha1.ReasonAccessDenied, "simulated") })
			},
			Want: failed, State: file{Reason: "AccessDenied"}, Says: []string{"not tried again"},
		},
		"an error without a class gets a reason": {
			Given: func(w *bt.World) { w.Running(); w.Buckets.Err = errors.New("simulated") }, Want: failed, State: file{Reason: "BackupFailed"},
		},
		"a Secret under a key that was missed makes it read the keys again": {
			Given: func(w *bt.World) {
				during(w, func() error {
					key := bt.Key(2)
					w.EditKeyring(func(k *tenantrecord.Record) { k.Keys[key.Entry()] = key.Secret[:] })
					w.Store.Snapshots.Values[bt.Prefix+"/secrets/one"] = key.Seal([]byte("private"))
					return nil
				})
			},
			Want: complete, State: file{Prefix: bt.Prefix, Keys: []string{"encryption-1.key", "encryption-2.key"}, Data: whole.Data},
		},
		"a Secret that no key opens does not cost the backup": {
			Given: func(w *bt.World) {
				w.Running()
				w.Store.Snapshots.Values[bt.Prefix+"/secrets/one"] = bt.Key(9).Seal(nil)
			},
			Want: complete, State: whole,
		},
		"a restore that came and went makes it start again": {
			Given: func(w *bt.World) {
				during(w, func() error { w.EditKeyring(func(k *tenantrecord.Record) { k.Prefix += "0" }); return nil })
			},
			Want: complete, State: file{Prefix: bt.Prefix + "0", Keys: whole.Keys, Data: []string{"/pods/one"}},
		},
		"a restore that begins sends it back to wait": {Given: func(w *bt.World) { during(w, func() error { w.Hold(); return nil }) }, Want: pending},
		"so does a store that is down":                {Given: func(w *bt.World) { w.Running(); w.Store.Down = true }, Want: pending},
		"an empty backup is never called complete": {
			Given: func(w *bt.World) { w.Running(); w.Store.Snapshots.Values = nil }, Want: failed, State: file{Reason: "DataLost"},
		},
		"nor is one without its encryption key": {
			Given: func(w *bt.World) { w.Running(); w.EditKeyring(func(k *tenantrecord.Record) { clear(k.Keys) }) },
			Want:  failed, State: file{Reason: "KeysMissing"},
		},
		"a failed backup stays so": {
			Given: func(w *bt.World) { w.Running(); w.Backup.Status.Phase = v1alpha1.TaskFailed }, Want: bt.Result{Phase: v1alpha1.TaskFailed},
		},
	})
	bt.Run(t, func(w *bt.World) bt.Method {
		return newResource(w, &jobstest.Inline[Result]{Pending: true}).EnsureCreated
	}, observe, bt.Cases[file]{
		"the pass does not wait for the job": {Given: (*bt.World).Running, Want: bt.Result{Phase: v1alpha1.TaskRunning}},
	})
}

// stale returns a cache that stays as the keyring is now.
func stale(w *bt.World) client.Client {
	secret := tenantrecord.Records{Namespace: bt.BerthNamespace}.Secret(types.NamespacedName{Namespace: "team", Name: "demo"})
	w.Must(w.Direct.Get(context.Background(), client.ObjectKeyFromObject(secret), secret))
	return testenv.NewCluster(w.T, secret).Direct
}

// lingering simulates a job that has yet to return.
type lingering struct{ jobstest.Inline[Result] }

func (*lingering) Stop(types.NamespacedName) bool { return false }

func TestEnsureDeleted(t *testing.T) {
	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w, &lingering{}).EnsureDeleted }, observe, bt.Cases[file]{
		"cleanup waits for the job to stop": {Given: (*bt.World).Running, Want: bt.Result{Phase: v1alpha1.TaskRunning, Cancelled: true}},
	})
	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w, &jobstest.Inline[Result]{}).EnsureDeleted }, observe, bt.Cases[file]{
		"without a job there is nothing to wait for": {},
	})
}
