package cleanup

import (
	"testing"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	bt "berth.dev/berth/service/internal/controller/backup/backuptest"
	"berth.dev/berth/service/internal/controller/backup/controllercontext"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
)

func newResource(w *bt.World, pending bool) *Resource {
	w.Buckets.Files = map[string][]byte{bt.Location: nil}
	r, err := New(Config{Buckets: w.Buckets, Jobs: &jobstest.Inline[struct{}]{Pending: pending}})
	w.Must(err)
	return r
}

func fileStays(w *bt.World, _ *controllercontext.Context) bool { return len(w.Buckets.Files) > 0 }

// toErase gives a backup in a phase the policy Delete, and its bucket the errors.
func toErase(phase v1alpha1.TaskPhase, openErr, err error) func(*bt.World) {
	return func(w *bt.World) {
		w.Running()
		w.Backup.Status.Phase, w.Backup.Spec.DeletionPolicy = phase, v1alpha1.DeletionPolicyDelete
		w.Buckets.OpenErr, w.Buckets.Err = openErr, err
	}
}

func TestEnsureDeleted(t *testing.T) {
	const complete, failed, running = v1alpha1.TaskComplete, v1alpha1.TaskFailed, v1alpha1.TaskRunning
	denied, gone := chain.Invalid(v1alpha1.ReasonAccessDenied, "simulated"), bt.Result{Phase: complete}

	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w, false).EnsureDeleted }, fileStays, bt.Cases[bool]{
		"Retain keeps the file":                {Given: (*bt.World).Running, Want: bt.Result{Phase: running}, State: true},
		"Delete erases it":                     {Given: toErase(complete, nil, nil), Want: gone},
		"even if the status never heard of it": {Given: toErase(running, nil, nil), Want: bt.Result{Phase: running}},
		"one that never started has no file":   {Given: func(w *bt.World) { w.Backup.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete }, State: true},
		"so does Purge": {
			Given: func(w *bt.World) {
				toErase(complete, nil, nil)(w)
				w.Backup.Spec.DeletionPolicy = v1alpha1.DeletionPolicyPurge
			}, Want: gone,
		},
		"without its Secrets the file is left": {
			Given: toErase(complete, chain.Invalid(v1alpha1.ReasonSecretUnusable, "simulated"), nil), Want: gone, State: true,
		},
		"a bucket that is gone holds nothing back": {
			Given: toErase(complete, nil, chain.Invalid(v1alpha1.ReasonBucketNotFound, "simulated")), Want: gone, State: true,
		},
		"a failed backup goes after one try": {Given: toErase(failed, nil, denied), Want: bt.Result{Phase: failed}, State: true},
		"a refusal needs the user": {
			Given: toErase(complete, nil, denied),
			Want:  bt.Result{Phase: complete, Error: "invalid AccessDenied", RequeueAfter: retry}, State: true, Says: []string{"deletionPolicy to Retain"},
		},
		"an unreachable bucket is waited for": {
			Given: toErase(complete, nil, chain.Transient(v1alpha1.ReasonBucketUnreachable, "simulated")),
			Want:  bt.Result{Phase: complete, Error: "waiting BucketUnreachable", RequeueAfter: retry}, State: true, Says: []string{"deletionPolicy to Retain"},
		},
	})
	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w, true).EnsureDeleted }, fileStays, bt.Cases[bool]{
		"the backup stays while the job runs": {Given: toErase(complete, nil, nil), Want: bt.Result{Phase: complete, FinalizerKept: true}, State: true},
	})
}

func TestEnsureCreated(t *testing.T) {
	bt.Run(t, func(w *bt.World) bt.Method { return newResource(w, false).EnsureCreated }, fileStays, bt.Cases[bool]{
		"the policy alone erases nothing": {Given: toErase(v1alpha1.TaskComplete, nil, nil), Want: bt.Result{Phase: v1alpha1.TaskComplete}, State: true},
	})
}
