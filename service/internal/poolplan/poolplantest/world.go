// Package poolplantest holds what the tests of templates, pools, claims and teams share: sample objects, and a runner for tables.
package poolplantest

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/poolplan"
	"berth.dev/berth/service/internal/testenv"
)

// Now is when each pass runs.
var Now = time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC)

// Named is the metadata of an object in the namespace "team". Its UID is its name.
func Named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "team", Name: name, UID: types.UID(name), Generation: 1, CreationTimestamp: metav1.NewTime(Now)}
}

// Template is "ci", as it is now.
func Template() *v1alpha1.TenantTemplate {
	return &v1alpha1.TenantTemplate{
		ObjectMeta: metav1.ObjectMeta{Name: "ci"}, Spec: v1alpha1.TenantTemplateSpec{Tenant: v1alpha1.TenantClusterSpec{Version: "v1.34.3"}},
	}
}

// Pool is "ci". A maxSize of 0 is none.
func Pool(size, maxSize int32) *v1alpha1.TenantPool {
	pool := &v1alpha1.TenantPool{ObjectMeta: Named("ci"), Spec: v1alpha1.TenantPoolSpec{TemplateName: "ci", Size: &size}}
	if maxSize > 0 {
		pool.Spec.MaxSize = &maxSize
	}
	return pool
}

// Claim is on that pool.
func Claim(name string) *v1alpha1.TenantClaim {
	return &v1alpha1.TenantClaim{ObjectMeta: Named(name), Spec: v1alpha1.TenantClaimSpec{PoolName: "ci"}}
}

// Tenant is of that pool, and ready, unless its name says otherwise by one or more of the words
// starting, stuck, refused, outdated, edited, protected, leaving and claimed. The claim of a claimed one is "job".
func Tenant(name string) *v1alpha1.TenantCluster {
	t := &v1alpha1.TenantCluster{ObjectMeta: Named(name), Spec: v1alpha1.TenantClusterSpec{TemplateName: "ci"}}
	t.Labels = map[string]string{v1alpha1.TenantPoolLabel: "ci"}
	t.Status = v1alpha1.TenantClusterStatus{
		Phase: v1alpha1.TenantReady, KubeconfigSecretName: name + "-kubeconfig",
		Conditions: []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}},
		Template: &v1alpha1.TemplateStatus{
			TemplateCopy: v1alpha1.TemplateCopy{Name: "ci", Revision: tenantstate.Revision(Template()), Spec: runtime.RawExtension{Raw: []byte("{}")}},
		},
	}
	for word := range strings.SplitSeq(name, "-") {
		switch word {
		case "starting", "stuck", "refused":
			t.Status.Phase, t.Status.Conditions[0].Status, t.Status.Conditions[0].Message = v1alpha1.TenantProvisioning, metav1.ConditionFalse, "It is "+word+"."
			if word != "starting" {
				t.CreationTimestamp.Time = Now.Add(-time.Hour)
			}
			if word == "refused" {
				t.Status.Phase = v1alpha1.TenantPending
				t.Status.Conditions = append(t.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionStalled, Status: metav1.ConditionTrue})
			}
		case "outdated":
			t.Status.Template.Revision = "earlier"
		case "edited":
			t.Generation++
		case "protected":
			t.Spec.DeletionProtection = true
		case "leaving":
			t.DeletionTimestamp, t.Finalizers = new(metav1.NewTime(Now)), []string{"berth.dev/tenant"}
		case "claimed":
			t.Labels[v1alpha1.TenantClaimLabel] = "job"
		}
	}
	return t
}

// Tenants returns one for each word of a text.
func Tenants(names string) (tenants []v1alpha1.TenantCluster) {
	for name := range strings.FieldsSeq(names) {
		tenants = append(tenants, *Tenant(name))
	}
	return tenants
}

// World is a simulated management cluster.
type World struct{ *testenv.Cluster }

// With adds the tenants of [Tenants], and other objects.
func With(tenants string, others ...client.Object) func(World) {
	return func(w World) {
		for _, tenant := range Tenants(tenants) {
			w.Put(&tenant)
		}
		for _, object := range others {
			w.Put(object.DeepCopyObject().(client.Object))
		}
	}
}

// Stock is that of the pool, as the cluster has it.
func (w World) Stock() poolplan.Stock {
	tenants, err := poolplan.Tenants(w.T.Context(), w.Direct, "team", "ci")
	w.Must(err)
	return poolplan.Sort("ci", Template(), tenants)
}

// Stored returns the cluster's object of a name, or that object itself if there is none.
func Stored[T client.Object](w World, object T) T {
	stored := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	stored.SetNamespace(object.GetNamespace())
	if stored.SetName(object.GetName()); w.Find(stored) {
		return stored
	}
	w.Put(object)
	return object
}

// Result is what a call of a resource did.
type Result struct {
	// Writes are as "delete TenantCluster a", or "create TenantCluster". Errors are the class and reason of each.
	Writes, Errors []string
}

// Fails is the result of a call that writes nothing, and has one error.
func Fails(classAndReason string) Result { return Result{Errors: []string{classAndReason}} }

// Wrote is the result of a call without an error.
func Wrote(writes ...string) Result { return Result{Writes: writes} }

// Cases maps names to the rows of a table. S is what else it looks at.
type Cases[S any] = map[string]testenv.Case[World, Result, S]

// Run runs a table. begin returns the context of a pass and the method to call. observe looks at the context afterwards.
func Run[S any, C interface {
	Report(error)
	Outcome() chain.Outcome
}](t *testing.T, begin func(World) (C, func(context.Context, C) error), observe func(World, C) S, cases Cases[S]) {
	t.Helper()
	testenv.Run(t, cases, func(t *testing.T) (World, testenv.Call[Result, S]) {
		w := World{testenv.NewCluster(t)}
		w.Describe = func(r testenv.Request) string {
			if r.Verb == "create" {
				return "create " + r.Kind
			}
			return r.Verb + " " + r.Kind + " " + r.Name
		}
		return w, func() (Result, S, string) {
			cc, method := begin(w)
			w.Writes()
			cc.Report(method(t.Context(), cc))
			errs := cc.Outcome().Errors
			return Result{Writes: w.Writes(), Errors: testenv.Reasons(errs...)}, observe(w, cc), fmt.Sprint(errs)
		}
	})
}
