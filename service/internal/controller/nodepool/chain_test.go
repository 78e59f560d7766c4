package nodepool

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/controller/nodepool/rounds"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// simulation runs the whole chain against simulated agents and a simulated tenant.
type simulation struct {
	*ft.World
	t      *testing.T
	runner reconcile.Reconciler
	// workers takes each worker one step on.
	workers func()
}

func newSimulation(t *testing.T) *simulation {
	s := &simulation{World: ft.NewWorld(t), t: t}
	s.Pool.Spec.Replicas, s.Tenant.Status.Version = new(int32(2)), ft.Older
	s.Free("a1", "a2", "b1")
	s.workers = func() {
		for _, host := range s.Stored() {
			s.act(&host)
		}
	}
	s.start()
	return s
}

func (s *simulation) start() {
	s.Start()
	config := Config{Objects: s.Objects, Claims: s.Claims, Workers: s.Workers, Namespace: "berth", Nodes: pooltest.Settings}
	var err error
	s.runner, err = newRunner(config, &jobstest.Inline[rounds.Results]{}, &events.FakeRecorder{}, func() time.Time { return s.Now })
	s.Must(err)
}

// act takes an agent one step on.
func (s *simulation) act(host *v1alpha1.Host) {
	claim, agent, secret := host.Status.Claim, &host.Status.Agent, &corev1.Secret{ObjectMeta: hostkey.Named(host)}
	switch {
	case claim == nil:
	case claim.Step.Resets():
		*agent = v1alpha1.AgentStatus{Released: claim.ID}
	case agent.ClaimID == "" && !s.Find(secret):
		agent.JoinRequest = "request"
	case agent.ClaimID == "":
		*agent = v1alpha1.AgentStatus{ClaimID: claim.ID, Version: claim.Version}
		s.Workers.Register(host)
	default:
		agent.Version, agent.Fetched, s.Workers.Node(host.Name).Version = claim.Version, claim.NextVersion, claim.Version
	}
	s.Must(s.Direct.Status().Update(s.t.Context(), host))
}

// converge runs passes until the pool is Ready or gone, and returns the fewest nodes that served meanwhile.
func (s *simulation) converge() (fewest int) {
	fewest = 2
	for range 60 {
		s.Now = s.Now.Add(3 * time.Second)
		_, err := s.runner.Reconcile(s.t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(s.Pool)})
		if err == nil && (!s.Find(s.Pool) || s.Pool.DeletionTimestamp == nil && meta.IsStatusConditionTrue(s.Pool.Status.Conditions, v1alpha1.ConditionReady)) {
			return fewest
		}
		s.workers()
		fewest = min(fewest, len(slices.DeleteFunc(s.nodes(), func(n tenantapi.Node) bool { return !n.Serves() })))
	}
	s.t.Fatalf("the pool has not converged: %s; %v", s.Steps(), s.Pool.Status.Conditions)
	return 0
}

func (s *simulation) nodes() []tenantapi.Node {
	return s.Workers.Nodes(types.NamespacedName{}).Items
}

// life returns the calls of a creation, an upgrade and a deletion, of which the one numbered failing fails.
func life(t *testing.T, failing int, lost bool) []string {
	s := newSimulation(t)
	s.Failing, s.Lost = failing, lost
	s.converge()
	testenv.Equal(t, "once created", "a1 Joined, b1 Joined", s.Steps())

	s.Tenant.Status.Version = ft.Version
	s.Put(s.Tenant)
	testenv.Equal(t, "nodes that served throughout", 1, s.converge())
	testenv.Equal(t, "once upgraded", []int32{2, 2, 2}, []int32{s.Pool.Status.Replicas, *s.Pool.Status.ReadyReplicas, *s.Pool.Status.UpdatedReplicas})

	// The simulated cluster takes the time of a deletion from the machine's clock.
	s.Now = time.Now()
	s.Must(s.Direct.Delete(t.Context(), s.Pool))
	s.converge()
	testenv.Equal(t, "claims, Nodes and tokens left", []any{"", 0, 0}, []any{s.Steps(), len(s.nodes()), len(s.Workers.Tokens)})
	testenv.Equal(t, "the failing call was made", true, len(s.Calls) >= failing)
	return s.Calls
}

func TestEachCallOfALifeFails(t *testing.T) {
	for i, call := range life(t, 0, false) {
		t.Run(call, func(t *testing.T) { life(t, i+1, false) })
		t.Run(call+" loses its answer", func(t *testing.T) { life(t, i+1, true) })
	}
}

func TestAConvergedPoolWritesNothing(t *testing.T) {
	s := newSimulation(t)
	s.converge()
	s.converge()
	s.Calls, s.Workers.Calls = nil, nil
	s.converge()
	testenv.Equal(t, "calls", nil, append(s.Calls, s.Workers.Calls...))
}
