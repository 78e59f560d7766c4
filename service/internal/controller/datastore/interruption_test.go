package datastore

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	dt "berth.dev/berth/service/internal/controller/datastore/datastoretest"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/store/etcd"
	"berth.dev/berth/service/internal/store/etcd/etcdtest"
	"berth.dev/berth/service/internal/store/proxyca"
	"berth.dev/berth/service/internal/store/storekey"
	"berth.dev/berth/service/internal/testenv"
)

// simulation runs the whole chain on a simulated cluster and etcd, and fails one of its API calls.
type simulation struct {
	t      *testing.T
	admin  client.WithWatch
	runner reconcile.Reconciler
	// The call numbered failAt fails. With landed set, a write takes effect first, as when its answer is lost.
	calls, failAt, writes int
	landed                bool
}

func newSimulation(t *testing.T, scheme *runtime.Scheme) *simulation {
	// The default tracker records who owns each field, which takes most of the time.
	tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
	s := &simulation{t: t, admin: fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(tracker).WithStatusSubresource(&v1alpha1.DataStore{}).Build()}
	store := &etcdtest.Store{Care: etcdtest.Care{Origin: 500}}
	for i := range 3 {
		store.Care.Members = append(store.Care.Members, etcd.Member{ID: uint64(i + 1), PeerURL: dt.URL(i, storekey.PeerPort)})
		store.Care.Reports = append(store.Care.Reports, etcd.Report{
			Endpoint: dt.URL(i, storekey.ClientPort), Leader: i == 0, Origin: 500, Size: 1, InUse: 1, Limit: 1 << 30,
		})
	}
	failing := interceptor.NewClient(s.admin, s.interceptors())
	config := Config{
		Objects: owned.Objects{Client: failing, Live: failing}, Stores: store, Namespace: dt.Namespace, Image: "etcd:1", Berth: podspec.Image{Reference: "berth:1"},
	}
	var err error
	s.runner, err = newRunner(config, &jobstest.Inline[struct{}]{}, &events.FakeRecorder{})
	testenv.Must(t, err)
	return s
}

func (s *simulation) interceptors() interceptor.Funcs {
	call := func(do func() error) error {
		if s.calls++; s.calls != s.failAt {
			return do()
		}
		if s.landed {
			_ = do() // Its answer is what is lost.
		}
		return errors.New("simulated failure")
	}
	write := func(do func() error) error {
		s.writes++
		return call(do)
	}
	type next = client.WithWatch
	return interceptor.Funcs{
		Get: func(ctx context.Context, c next, key client.ObjectKey, o client.Object, options ...client.GetOption) error {
			return call(func() error { return c.Get(ctx, key, o, options...) })
		},
		List: func(ctx context.Context, c next, list client.ObjectList, options ...client.ListOption) error {
			return call(func() error { return c.List(ctx, list, options...) })
		},
		Create: func(ctx context.Context, c next, o client.Object, options ...client.CreateOption) error {
			return write(func() error { return c.Create(ctx, o, options...) })
		},
		Update: func(ctx context.Context, c next, o client.Object, options ...client.UpdateOption) error {
			return write(func() error { return c.Update(ctx, o, options...) })
		},
		Patch: func(ctx context.Context, c next, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return write(func() error { return c.Patch(ctx, o, patch, options...) })
		},
		Delete: func(ctx context.Context, c next, o client.Object, options ...client.DeleteOption) error {
			return write(func() error { return c.Delete(ctx, o, options...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
			return write(func() error { return c.Status().Patch(ctx, o, patch, options...) })
		},
	}
}

// converge runs passes until one neither fails nor writes.
func (s *simulation) converge() {
	s.t.Helper()
	for range 12 {
		s.writes = 0
		_, err := s.runner.Reconcile(log.IntoContext(s.t.Context(), logr.Discard()), reconcile.Request{NamespacedName: client.ObjectKey{Name: dt.Name}})
		if s.runPods(); err == nil && s.writes == 0 {
			return
		}
	}
	s.t.Fatal("the store does not converge")
}

// runPods does the work of the workloads' controllers and of the garbage collector.
func (s *simulation) runPods() {
	ctx, set := s.t.Context(), &appsv1.StatefulSet{ObjectMeta: dt.Owned("STORE")}
	if s.admin.Get(ctx, client.ObjectKeyFromObject(set), set) != nil {
		testenv.Must(s.t, s.admin.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(dt.Namespace)))
		return
	}
	proxy := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: dt.Namespace, Name: "proxy", Labels: storekey.ProxySelector(dt.Name)}}
	proxy.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	testenv.Must(s.t, client.IgnoreAlreadyExists(s.admin.Create(ctx, proxy)))
	for i := range int(*set.Spec.Replicas) {
		name := storekey.Member(dt.Name, i)
		pod, claim := &corev1.Pod{ObjectMeta: dt.Owned(name)}, &corev1.PersistentVolumeClaim{ObjectMeta: dt.Owned(storekey.Claim(name))}
		pod.UID, pod.Annotations = types.UID(name), set.Spec.Template.Annotations
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		claim.UID, claim.Status.Phase = types.UID(claim.Name), corev1.ClaimBound
		if s.admin.Get(ctx, client.ObjectKeyFromObject(pod), &corev1.Pod{}) != nil {
			testenv.Must(s.t, errors.Join(client.IgnoreAlreadyExists(s.admin.Create(ctx, claim)), s.admin.Create(ctx, pod)))
		}
	}
}

// state lists every object, and the store's status.
func (s *simulation) state() (state []string) {
	for _, list := range []client.ObjectList{
		&v1alpha1.DataStoreList{}, &appsv1.StatefulSetList{}, &corev1.PodList{}, &corev1.PersistentVolumeClaimList{},
		&corev1.ServiceList{}, &corev1.SecretList{}, &policyv1.PodDisruptionBudgetList{},
	} {
		testenv.Must(s.t, s.admin.List(s.t.Context(), list))
		testenv.Must(s.t, meta.EachListItem(list, func(item runtime.Object) error {
			state = append(state, dt.Short(reflect.TypeOf(item).Elem().Name()+" "+item.(client.Object).GetName()))
			if store, ok := item.(*v1alpha1.DataStore); ok {
				state = append(state, dt.Short(fmt.Sprint(store.Status.InitialRevision, store.Status.Members)))
				for _, condition := range store.Status.Conditions {
					state = append(state, condition.Type+" "+condition.Reason)
				}
			}
			return nil
		}))
	}
	slices.Sort(state)
	return state
}

func TestEachCallOfACreateAndADeleteFailsInTurn(t *testing.T) {
	scheme, err := owned.Scheme()
	testenv.Must(t, err)
	created := []string{
		"500 [{STORE-0 Voting true 1 data-STORE-0} {STORE-1 Voting true 2 data-STORE-1} {STORE-2 Voting true 3 data-STORE-2}]",
		"DataStore main", "Degraded Functional", "Paused NotPaused",
		"PersistentVolumeClaim data-STORE-0", "PersistentVolumeClaim data-STORE-1", "PersistentVolumeClaim data-STORE-2",
		"Pod STORE-0", "Pod STORE-1", "Pod STORE-2", "PodDisruptionBudget STORE", "Ready Available", "Reconciling Reconciled",
		"Secret STORE-ca", "Secret STORE-tls", "Service STORE", "Service STORE-peers", "SpaceAvailable Available", "Stalled NotStalled", "StatefulSet STORE",
		"Pod proxy", "ProxyReady Available", "Secret " + proxyca.SecretName,
	}
	for _, kind := range []string{"PodDisruptionBudget ", "Secret ", "Service "} {
		created = append(created, kind+storekey.Proxy(dt.Name))
	}
	slices.Sort(created)
	life := func(failAt int, landed bool) (calls int) {
		s, store := newSimulation(t, scheme), dt.Pass(3).Object
		s.failAt, s.landed = failAt, landed
		testenv.Must(t, s.admin.Create(t.Context(), store))
		s.converge()
		testenv.Equal(t, "result", created, s.state())
		testenv.Must(t, s.admin.Delete(t.Context(), store))
		s.converge()
		testenv.Equal(t, "result", nil, s.state())
		if t.Failed() {
			t.Fatalf("call %d failed, and took effect: %t", failAt, landed)
		}
		return s.calls
	}
	calls := life(0, false)
	for call := 1; call <= calls; call++ {
		life(call, false)
		life(call, true)
	}
	t.Logf("each of %d calls failed in turn", calls)
}
