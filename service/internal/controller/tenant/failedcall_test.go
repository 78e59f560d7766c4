package tenant

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/testenv"
)

var errCallFailed = errors.New("the simulated call failed")

// call is one request of the operator. A read that is repeated before anything is written is the same call.
type call struct {
	what        string
	afterWrites int
	// lost lets the call take effect before it fails.
	lost bool
}

// flaky is a simulation whose operator sees one call fail, to the management cluster or to the store.
type flaky struct {
	*simulation
	failing call
	failed  bool
	calls   []call
	writes  int
	// storeCalls tells apart the calls to the store within a pass.
	storeCalls int
}

// newFlaky has two replicas and a node, so that every kind of object is made.
func newFlaky(t *testing.T) *flaky {
	f := &flaky{simulation: newSimulation(t)}
	f.Tenant.Spec.ControlPlane.Replicas = new(int32(2))
	f.Tenants.Run(tt.Version)
	f.Store.Intercept = func(do func() error) error {
		f.storeCalls++
		return f.intercept(fmt.Sprint("store call ", f.storeCalls), false, do)
	}
	// Only the operator gets the failing client.
	sound := f.Objects
	failing := interceptor.NewClient(sound.Client.(client.WithWatch), f.interceptors())
	f.Objects = owned.Objects{Client: failing, Live: interceptor.NewClient(sound.Client.(client.WithWatch), f.reads("live "))}
	f.restart()
	f.Objects = sound
	return f
}

func (f *flaky) reads(source string) interceptor.Funcs {
	return interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, name client.ObjectKey, o client.Object, options ...client.GetOption) error {
			return f.intercept(fmt.Sprintf("%sget %T %s", source, o, name), true, func() error { return c.Get(ctx, name, o, options...) })
		},
		List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			return f.intercept(fmt.Sprintf("%slist %T %v", source, list, options), true, func() error { return c.List(ctx, list, options...) })
		},
	}
}

func (f *flaky) interceptors() interceptor.Funcs {
	// The caller of a write whose answer is lost learns nothing, so its object stays as it was.
	write := func(verb string, o client.Object, do func(client.Object) error) error {
		defer func() { f.writes++ }()
		what := fmt.Sprintf("%s %T %s", verb, o, o.GetName())
		if f.failing == (call{what, f.writes, true}) {
			o = o.DeepCopyObject().(client.Object)
		}
		return f.intercept(what, false, func() error { return do(o) })
	}
	funcs := f.reads("cached ")
	funcs.Create = func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.CreateOption) error {
		return write("create", o, func(o client.Object) error { return c.Create(ctx, o, options...) })
	}
	funcs.Update = func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.UpdateOption) error {
		return write("update", o, func(o client.Object) error { return c.Update(ctx, o, options...) })
	}
	funcs.Patch = func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
		return write("patch", o, func(o client.Object) error { return c.Patch(ctx, o, patch, options...) })
	}
	funcs.Delete = func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.DeleteOption) error {
		return write("delete", o, func(o client.Object) error { return c.Delete(ctx, o, options...) })
	}
	funcs.SubResourcePatch =
		func(ctx context.Context, c client.Client, part string, o client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
			return write("patch "+part, o, func(o client.Object) error { return c.SubResource(part).Patch(ctx, o, patch, options...) })
		}
	return funcs
}

func (f *flaky) intercept(what string, read bool, do func() error) error {
	refused, lost := call{what, f.writes, false}, call{what, f.writes, true}
	// A read from the cache is no request, so it is enough to fail the first of its kind.
	cached := strings.HasPrefix(what, "cached ")
	if !slices.ContainsFunc(f.calls, func(c call) bool { return c == refused || cached && c.what == what }) {
		if f.calls = append(f.calls, refused); !read {
			f.calls = append(f.calls, lost)
		}
	}
	if f.failed || f.failing != refused && f.failing != lost {
		return do()
	}
	if f.failed = true; f.failing.lost {
		f.Must(do())
	}
	return errCallFailed
}

// fork copies the simulated world, so that a failure can be tried from the pass that it belongs to.
func (f *flaky) fork() *flaky {
	next := newFlaky(f.t)
	next.Put(f.stored(&corev1.PodList{})...)
	next.Put(f.made()...)
	next.Tenant, next.pods, next.writes = f.Tenant.DeepCopy(), slices.Clone(f.pods), f.writes
	next.Store.Tenants, next.Tenants.Sessions = maps.Clone(f.Store.Tenants), maps.Clone(f.Tenants.Sessions)
	return next
}

// run is converge with one operator throughout, which must ask to try a failed pass again.
// It calls before at the start of each pass.
func (f *flaky) run(before func()) {
	f.t.Helper()
	f.Put(f.Tenant)
	for quiet, passes := 0, 0; quiet < 2; passes++ {
		before()
		failed := f.failed
		f.storeCalls = 0
		changed, err := f.pass()
		if quiet++; len(f.Writes()) > 0 || changed || err != nil {
			quiet = 0
		}
		if struck := f.failed != failed; struck != (err != nil) || passes == maxPasses {
			f.t.Fatalf("with %+v failing, pass %d ended with %v", f.failing, passes, err)
		}
	}
}

func (f *flaky) stored(lists ...client.ObjectList) (objects []client.Object) {
	for _, list := range lists {
		f.Must(f.Objects.Client.List(f.t.Context(), list))
		f.Must(meta.EachListItem(list, func(o runtime.Object) error {
			objects = append(objects, o.(client.Object))
			return nil
		}))
	}
	return objects
}

func (f *flaky) made() []client.Object {
	return f.stored(&corev1.SecretList{}, &corev1.ServiceList{}, &appsv1.DeploymentList{}, &policyv1.PodDisruptionBudgetList{}, &networkingv1.NetworkPolicyList{})
}

// remains is all that there is of a tenant.
type remains struct {
	Phase                 v1alpha1.TenantPhase
	Objects               []string
	Store                 map[string]etcdtest.Tenant
	PodsStarted, Sessions int
}

func (f *flaky) remains() remains {
	r := remains{Store: f.Store.Tenants, PodsStarted: len(f.pods), Sessions: len(f.Tenants.Sessions)}
	if f.Find(f.Tenant) {
		r.Phase = f.Tenant.Status.Phase
	}
	for _, object := range f.made() {
		r.Objects = append(r.Objects, fmt.Sprintf("%T %s", object, object.GetName()))
	}
	return r
}

// failEachCall runs to the end, and then once more for each call of that run, failing it. All must end alike.
func (f *flaky) failEachCall() remains {
	var starts []*flaky
	var callsBefore []int
	f.calls = nil
	f.run(func() { starts, callsBefore = append(starts, f.fork()), append(callsBefore, len(f.calls)) })
	want := f.remains()
	for i, failing := range f.calls {
		pass, _ := slices.BinarySearch(callsBefore, i+1)
		failed := false
		// Some calls are made only by an operator that remembers the pass before.
		for pass--; pass >= 0 && !failed; pass-- {
			again := starts[pass].fork()
			again.failing = failing
			again.run(func() {})
			testenv.Equal(f.t, fmt.Sprintf("with %+v failing, the end", failing), want, again.remains())
			failed = again.failed
		}
		testenv.Equal(f.t, fmt.Sprintf("%+v has failed", failing), true, failed)
	}
	f.t.Logf("%d failures were tried", len(f.calls))
	return want
}

func TestEachCallOfACreationAndADeletionFails(t *testing.T) {
	f := newFlaky(t)
	created := f.failEachCall()
	testenv.Equal(t, "phase", v1alpha1.TenantReady, created.Phase)
	testenv.Equal(t, "pods started", 2, created.PodsStarted)

	f.Deleted()
	testenv.Equal(t, "only what all tenants share is left", remains{Objects: []string{"*v1.Secret " + proxyca.SecretName}, PodsStarted: 2}, f.failEachCall())
}
