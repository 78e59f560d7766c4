package rollout

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	pt "berth.dev/berth/internal/rolloutplan/rolloutplantest"
	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

// life returns the phases and calls of a rollout over two simulated tenants. The call numbered failing fails, and each pass has a new operator.
func life(t *testing.T, failing int, lost bool) (phases []v1alpha1.RolloutPhase, calls []string) {
	w, rollout, tenants := ft.NewWorld(t), pt.Rollout("up", "a"), []*v1alpha1.TenantCluster{pt.Tenant("a1"), pt.Tenant("b1")}
	rollout.Spec.Waves[0].Soak = &metav1.Duration{Duration: 10 * time.Second}
	w.Tenant, w.Others, w.Failing, w.Lost = tenants[0], []client.Object{rollout, tenants[1]}, failing, lost
	w.Start()
	for range 16 {
		w.Now = w.Now.Add(3 * time.Second)
		runner, err := newRunner(w.Objects, &events.FakeRecorder{}, func() time.Time { return w.Now })
		w.Must(err)
		_, _ = runner.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(rollout)})
		w.Find(rollout)
		phases = append(phases, rollout.Status.Phase)
		for _, tenant := range tenants {
			if w.Find(tenant); tenant.Status.Version != tenantstate.Target(tenant) {
				pt.Arrive(tenant, w.Now)
				w.Put(tenant)
			}
		}
	}
	for _, tenant := range tenants {
		testenv.Equal(t, "annotations", map[string]string{v1alpha1.MinimumVersionAnnotation: pt.New}, tenant.Annotations)
	}
	testenv.Equal(t, "states", "a1 Done, b1 Done", pt.States(rollout.Status.Tenants))
	testenv.Equal(t, "the canary soaked first", true, tenants[1].Status.History[0].Time.Sub(tenants[0].Status.History[0].Time.Time) >= 10*time.Second)
	return slices.Compact(phases), w.Calls
}

func TestPhases(t *testing.T) {
	phases, _ := life(t, 0, false)
	testenv.Equal(t, "phases", []v1alpha1.RolloutPhase{"Progressing", "Soaking", "Progressing", "Complete"}, phases)
}

func TestEachCallOfALifeFails(t *testing.T) {
	_, calls := life(t, 0, false)
	for i, call := range calls {
		t.Run(call, func(t *testing.T) { life(t, i+1, false) })
		t.Run(call+" loses its answer", func(t *testing.T) { life(t, i+1, true) })
	}
}

func TestHibernatedTenantsKeepARolloutOpen(t *testing.T) {
	w, rollout, tenant := ft.NewWorld(t), pt.Rollout("up"), pt.Tenant("a1")
	tenant.Spec.Hibernated = true
	w.Tenant, w.Others = tenant, []client.Object{rollout}
	w.Start()
	runner, err := newRunner(w.Objects, &events.FakeRecorder{}, func() time.Time { return w.Now })
	w.Must(err)
	settle := func() []string {
		for range 4 {
			_, err := runner.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(rollout)})
			w.Must(err)
		}
		w.Find(rollout)
		w.Find(tenant)
		ready := meta.FindStatusCondition(rollout.Status.Conditions, v1alpha1.ConditionReady)
		return []string{string(rollout.Status.Phase), string(ready.Status), ready.Message}
	}
	testenv.Equal(t, "asleep",
		[]string{"Waiting", "False", "Not yet at the target: team/a1 (Hibernated). 0 of 1 tenants are done, 1 skipped and 0 failed."}, settle())

	tenant.Spec.Hibernated = false
	w.Put(tenant)
	testenv.Equal(t, "awake", "Progressing", settle()[0])
	pt.Arrive(tenant, w.Now)
	w.Put(tenant)
	testenv.Equal(t, "upgraded", []string{"Complete", "True", "1 of 1 tenants are done, 0 skipped and 0 failed."}, settle())
}
