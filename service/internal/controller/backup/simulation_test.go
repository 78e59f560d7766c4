package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/backupstore/bucket"
	bt "berth.dev/berth/service/internal/controller/backup/backuptest"
	"berth.dev/berth/service/internal/controller/backup/resource/upload"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/testenv"
)

// maxPasses is far more than a backup takes, so reaching it means that passes never settle.
const maxPasses = 15

var errSimulated = errors.New("the simulated call failed")

// simulation runs the whole chain, and counts each call to the cluster, the store and the bucket.
type simulation struct {
	*bt.World
	t      *testing.T
	runner reconcile.Reconciler
	work   background

	events, calls []string
	// failing is the number of the call that fails, from 1. If lost is set, it takes effect, and only its answer is lost.
	failing int
	lost    bool
}

func newSimulation(t *testing.T) *simulation {
	s := &simulation{World: bt.NewWorld(t), t: t}
	s.Must(s.Direct.Create(t.Context(), s.Backup))
	s.restart()
	return s
}

func (s *simulation) call(what string, do func() error) error {
	if s.calls = append(s.calls, what); len(s.calls) != s.failing {
		return do()
	} else if s.lost {
		_ = do()
	}
	return errSimulated
}

// restart replaces the operator with one that remembers nothing.
func (s *simulation) restart() {
	cluster := interceptor.NewClient(s.Direct, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, options ...client.GetOption) error {
			return s.call(fmt.Sprintf("read %T", o), func() error { return c.Get(ctx, key, o, options...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return s.call("write finalizer", func() error { return c.Patch(ctx, o, patch, options...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
			return s.call("write status", func() error { return c.Status().Patch(ctx, o, patch, options...) })
		},
	})
	s.work = background{uploads: &jobstest.Inline[upload.Result]{}, erasures: &jobstest.Inline[struct{}]{}, pause: time.Nanosecond}
	config := Config{
		Objects: owned.Objects{Client: cluster, Live: cluster}, Stores: stores{s.Store, s}, Buckets: buckets{s.Buckets, s}, Namespace: bt.BerthNamespace,
	}
	runner, err := newRunner(config, s.work, (*testenv.Events)(&s.events))
	s.Must(err)
	s.runner = runner
}

// pass reports whether another pass was asked for.
func (s *simulation) pass() bool {
	name := client.ObjectKeyFromObject(s.Backup)
	result, err := s.runner.Reconcile(s.t.Context(), reconcile.Request{NamespacedName: name})
	if latest := new(v1alpha1.TenantBackup); s.Direct.Get(s.t.Context(), name, latest) == nil {
		s.Backup = latest
	}
	return err != nil || result.RequeueAfter > 0
}

// converge runs only the passes that are asked for: no watch helps it.
func (s *simulation) converge() {
	s.t.Helper()
	for passes := 1; s.pass(); passes++ {
		if passes == maxPasses {
			s.t.Fatalf("the passes do not settle: %q", s.calls)
		}
	}
}

func (s *simulation) setPolicy(policy v1alpha1.DeletionPolicy) {
	s.Backup.Spec.DeletionPolicy = policy
	s.Backup.Generation++
	s.Must(s.Direct.Update(s.t.Context(), s.Backup))
}

func (s *simulation) delete() { s.Must(s.Direct.Delete(s.t.Context(), s.Backup)) }

// state sums up the backup as a user sees it.
func (s *simulation) state() string {
	backup := &v1alpha1.TenantBackup{}
	if s.Direct.Get(s.t.Context(), client.ObjectKeyFromObject(s.Backup), backup) != nil {
		return fmt.Sprintf("gone, %d files", len(s.Buckets.Files))
	}
	words := []string{string(backup.Status.Phase), meta.FindStatusCondition(backup.Status.Conditions, v1alpha1.ConditionReady).Reason}
	for _, c := range backup.Status.Conditions {
		testenv.Equal(s.t, "the generation of "+c.Type, backup.Generation, c.ObservedGeneration)
		if meta.IsStatusConditionTrue(backup.Status.Conditions, c.Type) {
			words = append(words, c.Type)
		}
	}
	return fmt.Sprintf("%s, %d files", strings.Join(words, " "), len(s.Buckets.Files))
}

type stores struct {
	etcd.Store
	s *simulation
}

func (st stores) Close(string) {}

func (st stores) Open(context.Context, *v1alpha1.DataStore) (etcd.Store, error) {
	return st, st.s.call("open store", func() error { return nil })
}

func (st stores) HasData(ctx context.Context, id string) (found bool, err error) {
	err = st.s.call("look for data", func() error { found, err = st.Store.HasData(ctx, id); return err })
	return found, err
}

func (st stores) Mark(ctx context.Context, id string) (mark etcd.Mark, err error) {
	err = st.s.call("mark", func() error { mark, err = st.Store.Mark(ctx, id); return err })
	return mark, err
}

func (st stores) Snapshot(ctx context.Context, prefix string, revision int64, visit func(key, value []byte, ttl int64) error) error {
	return st.s.call("snapshot", func() error { return st.Store.Snapshot(ctx, prefix, revision, visit) })
}

type buckets struct {
	bucket.Bucket
	s *simulation
}

func (b buckets) Open(ctx context.Context, namespace string, d v1alpha1.Destination) (bucket.Bucket, error) {
	return b, b.s.call("read Secrets", func() error { _, err := b.s.Buckets.Open(ctx, namespace, d); return err })
}

func (b buckets) Put(ctx context.Context, location string, write func(io.Writer) error) (size int64, err error) {
	err = b.s.call("write file", func() error { size, err = b.Bucket.Put(ctx, location, write); return err })
	return size, err
}

func (b buckets) Delete(ctx context.Context, location string) error {
	return b.s.call("write erasure", func() error { return b.Bucket.Delete(ctx, location) })
}
