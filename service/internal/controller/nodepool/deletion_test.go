package nodepool

import (
	"errors"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/store/tenantrecord"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/poolkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// serving returns a pool whose two hosts have joined the tenant "first".
func serving(t *testing.T) (*simulation, tenantrecord.Records) {
	s := newSimulation(t)
	s.Tenant.Status.ID = "first"
	s.Put(s.Tenant)
	records := tenantrecord.Records{Objects: s.Objects, Namespace: "berth"}
	s.Must(records.Save(t.Context(), &tenantrecord.Record{Description: tenantrecord.Description{Namespace: ft.Namespace, Name: "blue", ID: "first"}}))
	s.converge()
	return s, records
}

// passes runs the pool for some minutes without its agents, and returns its Ready, Reconciling and Stalled.
func (s *simulation) passes() (conditions string) {
	for range 4 {
		s.Now = s.Now.Add(time.Minute)
		_, err := s.runner.Reconcile(s.t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(s.Pool)})
		s.Must(err)
	}
	if !s.Find(s.Pool) {
		return "gone"
	}
	status := func(name string) *metav1.Condition { return meta.FindStatusCondition(s.Pool.Status.Conditions, name) }
	ready := status(v1alpha1.ConditionReady)
	return fmt.Sprint(ready.Status, "/", ready.Reason, " ", status(v1alpha1.ConditionReconciling).Status, " ", status(v1alpha1.ConditionStalled).Status)
}

// become puts a tenant with an ID in the place of the present one.
func (s *simulation) become(id string) {
	s.Must(client.IgnoreNotFound(s.Direct.Delete(s.t.Context(), s.Tenant)))
	s.Tenant.ResourceVersion, s.Tenant.Status.ID = "", id
	s.Must(s.Direct.Create(s.t.Context(), s.Tenant))
}

func TestADeletedTenantKeepsItsHosts(t *testing.T) {
	s, records := serving(t)
	before := s.Stored()
	s.Must(s.Direct.Delete(t.Context(), s.Tenant))
	s.Workers.Drop("a1")
	s.Workers.Drop("b1")
	s.Workers.Calls = nil
	testenv.Equal(t, "while it is kept", "False/HostsKept False False", s.passes())
	s.become("second")
	testenv.Equal(t, "beside a new tenant", "False/HostsKept False True", s.passes())
	testenv.Equal(t, "the Hosts", before, s.Stored())
	testenv.Equal(t, "requests to the new tenant", nil, s.Workers.Calls)
	pools, err := poolkey.Serving(t.Context(), s.Direct, s.Tenant)
	s.Must(err)
	testenv.Equal(t, "the new tenant's pools", nil, pools)

	s.become("first")
	s.Workers.Register(&before[0])
	s.Workers.Register(&before[2])
	testenv.Equal(t, "once it is back", "True/Available False False", s.passes())
	testenv.Equal(t, "the Hosts", before, s.Stored())

	s.become("second")
	s.Workers.Drop("a1")
	s.Workers.Drop("b1")
	s.Must(records.Delete(t.Context(), client.ObjectKeyFromObject(s.Tenant)))
	testenv.Equal(t, "once it is erased", "False/InsufficientHosts False True", s.passes())
	testenv.Equal(t, "the claims", "a1 Abandoned, a2 Joining, b1 Abandoned", s.Steps())
}

func TestATenantRebuiltFromABackupKeepsItsNodes(t *testing.T) {
	s, records := serving(t)
	s.become("rebuilt")
	s.Must(records.Delete(t.Context(), client.ObjectKeyFromObject(s.Tenant)))
	testenv.Equal(t, "the pool", "True/Available False False", s.passes())
	testenv.Equal(t, "whose host it is", "rebuilt", s.Stored()[0].Status.LastTenant.ID)
}

func TestANamespaceDeletionResetsNothing(t *testing.T) {
	for name, first := range map[string]func(*simulation) client.Object{
		"the pool goes first": func(s *simulation) client.Object { return s.Pool },
		"a Host goes first": func(s *simulation) client.Object {
			host := &s.Stored()[0]
			host.Finalizers = []string{"example.com/simulated"}
			s.Must(s.Direct.Update(t.Context(), host))
			return host
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := serving(t)
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ft.Namespace, Finalizers: []string{"example.com/simulated"}}}
			s.Must(errors.Join(s.Direct.Create(t.Context(), namespace), s.Direct.Delete(t.Context(), namespace), s.Direct.Delete(t.Context(), first(s))))
			s.Now, s.Workers.Calls = time.Now(), nil
			s.passes()
			s.Must(client.IgnoreNotFound(s.Direct.Delete(t.Context(), s.Pool)))
			testenv.Equal(t, "the pool, its claims and its requests", []any{"gone", "a1 Joined, b1 Joined", 0}, []any{s.passes(), s.Steps(), len(s.Workers.Calls)})
		})
	}
}

func TestReadyNeedsEachNodeAtTheVersion(t *testing.T) {
	s, _ := serving(t)
	s.Workers.Node("a1").Version = "v1.32.0"
	testenv.Equal(t, "with a kubelet that was replaced by hand", "False/Updating True False", s.passes())
	s.Workers.Drop("a1")
	testenv.Equal(t, "without a Node", []string{"False/NodeMissing True False", "a1 Joined, b1 Joined"}, []string{s.passes(), s.Steps()})
}

func TestAPausedPoolIsNotReady(t *testing.T) {
	s, _ := serving(t)
	s.Pool.Annotations = map[string]string{v1alpha1.PausedAnnotation: "true"}
	s.Must(s.Direct.Update(t.Context(), s.Pool))
	testenv.Equal(t, "the pool", "Unknown/Paused False False", s.passes())
}
