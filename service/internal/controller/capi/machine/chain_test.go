package machine

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	ct "berth.dev/berth/service/internal/controller/capi/capitest"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/hostkey"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// life returns the calls of a join and a deletion against a simulated agent, of which the one numbered failing fails.
func life(t *testing.T, failing int, lost bool) []string {
	w := ct.NewWorld(ft.NewWorld(t))
	w.Free("a1", "a2")
	w.Start()
	w.Failing, w.Lost = failing, lost
	runner, err := New(w.Objects, w.Claims).Runner(w.Objects, &events.FakeRecorder{}, time.Now)
	w.Must(err)
	converge := func() {
		for range 10 {
			_, _ = runner.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(w.BerthMachine)})
			for _, host := range w.Stored() {
				switch claim := host.Status.Claim; {
				case claim == nil:
				case claim.Step.Resets():
					host.Status.Agent = v1alpha1.AgentStatus{Released: claim.ID}
				case w.Find(&corev1.Secret{ObjectMeta: hostkey.Named(&host)}):
					host.Status.Agent = v1alpha1.AgentStatus{ClaimID: claim.ID, Version: claim.Version}
				default:
					host.Status.Agent.JoinRequest = "request"
				}
				w.Must(w.Direct.Status().Update(t.Context(), &host))
			}
		}
	}
	converge()
	w.Find(w.BerthMachine)
	testenv.Equal(t, "once joined", []any{"a1 Joined", w.Stored()[0].Status.Claim.ProviderID, true},
		[]any{w.Steps(), w.BerthMachine.Spec.ProviderID, meta.IsStatusConditionTrue(w.BerthMachine.Status.Conditions, v1alpha1.ConditionReady)})
	before := len(w.Calls)
	converge()
	testenv.Equal(t, "calls once converged", nil, w.Calls[before:])

	w.Must(w.Direct.Delete(t.Context(), w.BerthMachine))
	converge()
	testenv.Equal(t, "once deleted", []any{"", false}, []any{w.Steps(), w.Find(w.BerthMachine)})
	return w.Calls
}

func TestEachCallOfALifeFails(t *testing.T) {
	for i, call := range life(t, 0, false) {
		t.Run(call, func(t *testing.T) { life(t, i+1, false) })
		t.Run(call+" loses its answer", func(t *testing.T) { life(t, i+1, true) })
	}
}
