// Package testenv is the harness of the controllers' unit tests: a simulated management cluster, and a runner for
// tables of cases. Each controller adds only its own objects, in a package whose name ends in "test".
package testenv

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	inventoryv1 "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	controlplanev1 "berth.dev/berth/pkg/apis/controlplane/v1alpha1"
	infrav1 "berth.dev/berth/pkg/apis/infrastructure/v1alpha1"
	"berth.dev/berth/service/internal/kube/owned"
)

// Request is a write to the cluster, or a read that goes past the cache.
type Request struct {
	// Verb is "get", "create", "update", "patch", "delete", or the name of a subresource.
	Verb, Kind, Namespace, Name string
}

// Cluster is a simulated management cluster. Its API server sets no defaults and validates nothing.
type Cluster struct {
	Objects owned.Objects
	// Direct reaches the cluster without being listed.
	Direct client.WithWatch
	// Calls lists the requests that were not refused, but for deletions of what does not exist. The one numbered Failing fails: with Lost, after it has been made.
	Calls   []string
	Failing int
	Lost    bool
	// Describe spells a request for Calls and Refuse. The default is as "create Secret".
	Describe func(Request) string
	// Refuse, if set, can fail a write, or the request "list".
	Refuse func(request string) error

	T       testing.TB
	tracker clienttesting.ObjectTracker
}

// NewCluster returns a cluster that holds copies of objects.
func NewCluster(t testing.TB, objects ...client.Object) *Cluster {
	scheme, err := owned.Scheme()
	Must(t, err)
	c := &Cluster{
		T:        t,
		Describe: func(r Request) string { return r.Verb + " " + r.Kind },
		tracker:  clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder()),
	}
	c.Direct = fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(c.tracker).WithStatusSubresource(
		&v1alpha1.TenantCluster{}, &v1alpha1.DataStore{}, &v1alpha1.TenantBackup{}, &v1alpha1.TenantRestore{}, &v1alpha1.Host{}, &v1alpha1.NodePool{},
		&v1alpha1.FleetRollout{}, &v1alpha1.TenantPolicy{}, &v1alpha1.DeletedTenant{}, &inventoryv1.ClusterProfile{},
		&v1alpha1.TenantTemplate{}, &v1alpha1.TenantPool{}, &v1alpha1.TenantClaim{}, &v1alpha1.TenantAccess{},
		&controlplanev1.BerthControlPlane{}, &infrav1.BerthCluster{}, &infrav1.BerthMachine{}, &corev1.ResourceQuota{},
	).Build()
	c.Objects = owned.Objects{Client: interceptor.NewClient(c.Direct, c.cached()), Live: interceptor.NewClient(c.Direct, interceptor.Funcs{
		Get: func(ctx context.Context, next client.WithWatch, name client.ObjectKey, o client.Object, _ ...client.GetOption) error {
			return c.call(c.describe("get", o), func() error { return next.Get(ctx, name, o) })
		},
		List: c.cached().List,
	})}
	for _, object := range objects {
		c.Put(object.DeepCopyObject().(client.Object))
	}
	return c
}

func (c *Cluster) cached() interceptor.Funcs {
	return interceptor.Funcs{
		List: func(ctx context.Context, next client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			return cmp.Or(c.refused("list"), next.List(ctx, list, options...))
		},
		Create: func(ctx context.Context, next client.WithWatch, o client.Object, options ...client.CreateOption) error {
			return c.write("create", o, func() error { return next.Create(ctx, o, options...) })
		},
		Update: func(ctx context.Context, next client.WithWatch, o client.Object, options ...client.UpdateOption) error {
			return c.write("update", o, func() error { return next.Update(ctx, o, options...) })
		},
		Patch: func(ctx context.Context, next client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return c.write("patch", o, func() error { return next.Patch(ctx, o, patch, options...) })
		},
		Delete: func(ctx context.Context, next client.WithWatch, o client.Object, options ...client.DeleteOption) error {
			err := c.write("delete", o, func() error { return next.Delete(ctx, o, options...) })
			if apierrors.IsNotFound(err) {
				c.Calls = c.Calls[:len(c.Calls)-1]
			}
			return err
		},
		SubResourcePatch: func(ctx context.Context, next client.Client, part string, o client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
			return c.write(part, o, func() error { return next.SubResource(part).Patch(ctx, o, patch) })
		},
		SubResourceCreate: func(ctx context.Context, next client.Client, part string, o, body client.Object, _ ...client.SubResourceCreateOption) error {
			return c.write(part, o, func() error { return next.SubResource(part).Create(ctx, o, body) })
		},
	}
}

func (c *Cluster) describe(verb string, object client.Object) string {
	return c.Describe(Request{verb, reflect.TypeOf(object).Elem().Name(), object.GetNamespace(), object.GetName()})
}

func (c *Cluster) refused(request string) error {
	if c.Refuse == nil {
		return nil
	}
	return c.Refuse(request)
}

func (c *Cluster) write(verb string, object client.Object, do func() error) error {
	request := c.describe(verb, object)
	if err := c.refused(request); err != nil {
		return err
	}
	return c.call(request, do)
}

func (c *Cluster) call(request string, do func() error) error {
	if c.Calls = append(c.Calls, request); len(c.Calls) != c.Failing {
		return do()
	}
	if c.Lost {
		_ = do()
	}
	return errors.New("simulated failure")
}

// RefuseAll fails each request that begins with a text, each time it is tried. An empty text refuses none.
func (c *Cluster) RefuseAll(beginning string, err error) {
	c.Refuse = func(request string) error {
		if beginning != "" && strings.HasPrefix(request, beginning) {
			return err
		}
		return nil
	}
}

// Writes returns the writes since it was last called, and empties Calls.
func (c *Cluster) Writes() []string {
	writes := slices.DeleteFunc(c.Calls, func(call string) bool { return strings.HasPrefix(call, "get ") })
	c.Calls = nil
	return writes
}

// Must ends the test on an error.
func (c *Cluster) Must(err error) {
	c.T.Helper()
	Must(c.T, err)
}

// Put stores objects as they are, status included, in place of any of their names. It is not listed as a write.
func (c *Cluster) Put(objects ...client.Object) {
	c.T.Helper()
	for _, object := range objects {
		c.Remove(object)
		object.SetResourceVersion(cmp.Or(object.GetResourceVersion(), "1"))
		c.Must(c.tracker.Create(c.resource(object), object, object.GetNamespace()))
	}
}

// Remove drops the named objects if they exist, whatever their finalizers. It is not listed as a write.
func (c *Cluster) Remove(objects ...client.Object) {
	c.T.Helper()
	for _, object := range objects {
		c.Must(client.IgnoreNotFound(c.tracker.Delete(c.resource(object), object.GetNamespace(), object.GetName())))
	}
}

// Find fills object, whose name is set, and reports whether it exists.
func (c *Cluster) Find(object client.Object) bool {
	c.T.Helper()
	err := c.Direct.Get(c.T.Context(), client.ObjectKeyFromObject(object), object)
	c.Must(client.IgnoreNotFound(err))
	return err == nil
}

func (c *Cluster) resource(object client.Object) schema.GroupVersionResource {
	kind, err := c.Direct.GroupVersionKindFor(object)
	c.Must(err)
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return resource
}
