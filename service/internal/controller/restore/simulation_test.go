package restore

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/restore/controllercontext"
	rt "berth.dev/berth/service/internal/controller/restore/restoretest"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/testenv"
)

var errCallFailed = errors.New("the simulated call failed")

// simulation runs the whole chain against a simulated world, whose tenant obeys its keyring between passes.
type simulation struct {
	*rt.World
	t      *testing.T
	runner reconcile.Reconciler
	events []string

	// calls counts those to the API server and the stores. The one numbered failAt fails, and takes effect first if lost is set.
	calls, failAt int
	lost, inPass  bool
	writes        int
	// failedRead is true if that call was a read of the API server, which has no effect to lose.
	failedRead bool
}

func newSimulation(t *testing.T, given func(*rt.World)) *simulation {
	s := &simulation{World: rt.NewWorld(t), t: t}
	given(s.World)
	s.Put(s.Restore)
	for _, store := range s.Pool {
		store.Intercept = s.intercept
	}
	s.restart()
	return s
}

func (s *simulation) intercept(call func() error) error {
	if !s.inPass {
		return call()
	}
	if s.calls++; s.calls != s.failAt {
		return call()
	}
	if s.lost {
		_ = call() // The caller never hears the answer.
	}
	return errCallFailed
}

// restart forgets all that an operator has in memory.
func (s *simulation) restart() {
	read := func(call func() error) error {
		s.failedRead = s.failedRead || s.calls+1 == s.failAt
		return s.intercept(call)
	}
	write := func(object client.Object, call func(client.Object) error) error {
		if s.writes++; s.calls+1 == s.failAt {
			object = object.DeepCopyObject().(client.Object)
		}
		return s.intercept(func() error { return call(object) })
	}
	failing := interceptor.NewClient(s.Objects.Client.(client.WithWatch), interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, name client.ObjectKey, o client.Object, options ...client.GetOption) error {
			return read(func() error { return c.Get(ctx, name, o, options...) })
		},
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			return read(func() error { return c.List(ctx, list, options...) })
		},
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.CreateOption) error {
			return write(o, func(o client.Object) error { return c.Create(ctx, o, options...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.UpdateOption) error {
			return write(o, func(o client.Object) error { return c.Update(ctx, o, options...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return write(o, func(o client.Object) error { return c.Patch(ctx, o, patch, options...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.DeleteOption) error {
			return write(o, func(o client.Object) error { return c.Delete(ctx, o, options...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, part string, o client.Object, patch client.Patch,
			options ...client.SubResourcePatchOption) error {
			return write(o, func(o client.Object) error { return c.SubResource(part).Patch(ctx, o, patch, options...) })
		},
	})
	config := Config{Objects: owned.Objects{Client: failing, Live: failing}, Stores: s.Pool, Buckets: s.Bucket, Namespace: rt.BerthNamespace}
	var err error
	s.runner, err = newRunner(config, &jobstest.Inline[controllercontext.Backup]{}, &jobstest.Inline[struct{}]{},
		(*testenv.Events)(&s.events), func() time.Time { return s.Now })
	s.Must(err)
}

// pass reports whether the restore has come to rest. The clock moves on as far as the pass asks.
func (s *simulation) pass() bool {
	s.inPass, s.writes = true, 0
	result, err := s.runner.Reconcile(log.IntoContext(s.t.Context(), logr.Discard()), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(s.Restore)})
	s.inPass, s.Now = false, s.Now.Add(result.RequeueAfter)
	s.Obey()
	stored := &v1alpha1.TenantRestore{}
	if gone := s.Objects.Live.Get(s.t.Context(), client.ObjectKeyFromObject(s.Restore), stored); gone != nil {
		return true
	}
	if s.Restore = stored; err != nil {
		s.Now = s.Now.Add(time.Second)
	}
	return err == nil && result.IsZero() && stored.Status.Finished() && stored.DeletionTimestamp == nil
}

func (s *simulation) runUntil(done func() bool) {
	s.t.Helper()
	for range 200 {
		if s.pass() || done() {
			return
		}
	}
	s.t.Fatalf("the restore does not end: %+v", s.Restore.Status)
}

func (s *simulation) run() { s.runUntil(func() bool { return false }) }

func (s *simulation) delete() {
	s.Restore.DeletionTimestamp = &metav1.Time{Time: s.Now}
	s.Put(s.Restore)
}

// outcome is the phase, the reason of Ready, and the status of Reconciling and Stalled.
func (s *simulation) outcome() string {
	condition := func(name string) *metav1.Condition {
		return meta.FindStatusCondition(s.Restore.Status.Conditions, name)
	}
	return fmt.Sprint(s.Restore.Status.Phase, " ", condition("Ready").Reason, " ", condition("Reconciling").Status, " ", condition("Stalled").Status)
}
