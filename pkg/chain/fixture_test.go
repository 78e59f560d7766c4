package chain_test

import (
	"context"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
)

const (
	finalizer = "example.com/chain"
	pausing   = "example.com/paused"
)

var (
	now     = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	request = reconcile.Request{NamespacedName: client.ObjectKey{Name: "one"}}
)

type (
	object = v1alpha1.DataStore
	pass   = chain.Pass[*object]
	config = chain.Config[*object, *pass]
	action = func(context.Context, *pass) error
)

// rig runs the chain a, b, c on a simulated API server.
type rig struct {
	config config
	server client.Client
	// trace lists calls of resources and the runner's writes, in order.
	trace []string
	// b is what the middle resource does, in either method.
	b action
	// cached, if set, is what a simulated cache that is behind returns.
	cached    *object
	liveReads int
	// statusErr, if set, fails each write of the status.
	statusErr error
}

type step struct {
	name string
	rig  *rig
}

func (s step) Name() string                                     { return s.name }
func (s step) EnsureCreated(ctx context.Context, p *pass) error { return s.run(ctx, p, "create") }
func (s step) EnsureDeleted(ctx context.Context, p *pass) error { return s.run(ctx, p, "delete") }

func (s step) run(ctx context.Context, p *pass, verb string) error {
	s.rig.trace = append(s.rig.trace, verb+" "+s.name)
	if s.name != "b" || s.rig.b == nil {
		return nil
	}
	return s.rig.b(ctx, p)
}

func newRig(t *testing.T, metadata metav1.ObjectMeta, b action) *rig {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, v1alpha1.AddToScheme(scheme))
	metadata.Name = request.Name
	server := fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(&object{}).WithObjects(&object{ObjectMeta: metadata}).Build()

	r := &rig{server: server, b: b}
	r.config = config{
		Name:       t.Name(),
		Finalizer:  finalizer,
		NewObject:  func() *object { return &object{} },
		NewContext: func(p *pass) *pass { return p },
		Resources:  []chain.Resource[*pass]{step{"a", r}, step{"b", r}, step{"c", r}},
		Now:        func() time.Time { return now },
		LiveReader: interceptor.NewClient(server, interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
				r.liveReads++
				return c.Get(ctx, key, into)
			},
		}),
		Client: interceptor.NewClient(server, interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
				if r.cached == nil {
					return c.Get(ctx, key, into)
				}
				r.cached.DeepCopyInto(into.(*object))
				return nil
			},
			Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, _ ...client.PatchOption) error {
				r.trace = append(r.trace, "write finalizers")
				return c.Patch(ctx, o, patch)
			},
			SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
				r.trace = append(r.trace, "write status")
				if r.statusErr != nil {
					return r.statusErr
				}
				// The simulated server ignores a context that has ended, and a real one does not.
				if ctx.Err() != nil {
					return ctx.Err()
				}
				return c.Status().Patch(ctx, o, patch)
			},
		}),
	}
	return r
}

// result is all that a pass shows to the outside.
type result struct {
	Trace   []string
	Requeue time.Duration
	// Retry is the reason of the error that the pass returned for backoff.
	Retry string
	// Gone, Finalizers and Version describe the stored object.
	Gone       bool
	Finalizers []string
	Version    string
}

// start returns a function that runs one pass, always on the same runner.
func (r *rig) start(t *testing.T) func() result {
	t.Helper()
	runner, err := chain.New(r.config)
	must(t, err)
	return func() result {
		r.trace = nil
		next, err := runner.Reconcile(log.IntoContext(t.Context(), logr.Discard()), request)
		got := result{Trace: r.trace, Requeue: next.RequeueAfter, Gone: true}
		if err != nil {
			got.Retry = chain.Classify(err).Reason
		}
		if stored := r.stored(t); stored != nil {
			got.Gone, got.Finalizers, got.Version = false, stored.Finalizers, stored.Status.Version
		}
		return got
	}
}

func (r *rig) stored(t *testing.T) *object {
	t.Helper()
	var stored object
	if err := r.server.Get(t.Context(), request.NamespacedName, &stored); err != nil {
		must(t, client.IgnoreNotFound(err))
		return nil
	}
	return &stored
}

func (r *rig) annotate(t *testing.T, name, value string) {
	t.Helper()
	stored := r.stored(t)
	stored.Annotations = map[string]string{name: value}
	must(t, r.server.Update(t.Context(), stored))
}

var (
	ours     = []string{finalizer}
	live     = metav1.ObjectMeta{Finalizers: ours}
	deleting = metav1.ObjectMeta{Finalizers: ours, DeletionTimestamp: &metav1.Time{Time: now}}
)

func observing(err error) action {
	return func(_ context.Context, p *pass) error {
		p.Object.Status.Version = "seen"
		return err
	}
}

func storing(ctx context.Context, p *pass) error {
	p.Object.Status.Version = "seen"
	return p.WriteStatus(ctx)
}

func doing(do func(*pass)) action {
	return func(_ context.Context, p *pass) error {
		do(p)
		return nil
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
