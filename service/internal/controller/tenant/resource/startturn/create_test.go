package startturn

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/startqueue"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/kube/podhealth"
)

// state says whether the tenant waits, and whether another could start after it.
type state struct{ Waits, Free bool }

func TestTurns(t *testing.T) {
	var queue *startqueue.Queue
	other := func(w *tt.World, name string) bool {
		return queue.Take(types.NamespacedName{Name: name}, startqueue.Asked, w.Now)
	}
	resource := func(w *tt.World) *Resource {
		queue = startqueue.New(1, func(types.NamespacedName) {})
		r, err := New(Config{Queue: queue})
		w.Must(err)
		return r
	}
	observe := func(w *tt.World, p tt.Pass) state { return state{p.AwaitsTurn, other(w, "next")} }
	woken := func(w *tt.World) {
		w.Running()
		w.Tenant.Status.Phase, w.Tenant.Status.Sleep.AwakeSince = v1alpha1.TenantSleeping, new(metav1.NewTime(w.Now))
		w.Workload = controllercontext.Workload{Exists: true}
		other(w, "first")
	}
	pod := func(health podhealth.Health) func(*tt.World) {
		return func(w *tt.World) {
			w.Workload = controllercontext.Workload{Exists: true, ScaledUp: true, Pods: []controllercontext.Pod{{Health: health}}}
		}
	}
	waits := tt.Result{RequeueAfter: recheck}
	tt.Run(t, func(w *tt.World) tt.Method { return resource(w).EnsureCreated }, observe, tt.Cases[state]{
		"no Service yet":          {Given: (*tt.World).Placed, State: state{Free: true}},
		"a first start":           {Given: (*tt.World).Addressed},
		"behind another":          {Given: func(w *tt.World) { w.Addressed(); other(w, "first") }, Want: waits, State: state{Waits: true}},
		"its pod starts":          {Given: (*tt.World).Addressed, Then: pod(podhealth.Health{}), Want: tt.Result{RequeueAfter: time.Minute}},
		"its pod is ready":        {Given: (*tt.World).Addressed, Then: pod(podhealth.Health{Ready: true}), State: state{Free: true}},
		"its pod fails":           {Given: (*tt.World).Addressed, Then: pod(podhealth.Health{Faulty: true}), State: state{Free: true}},
		"hibernated meanwhile":    {Given: (*tt.World).Addressed, Then: func(w *tt.World) { w.Tenant.Spec.Hibernated = true }, State: state{Free: true}},
		"its Deployment was lost": {Given: func(w *tt.World) { woken(w); w.Tenant.Status.Phase = v1alpha1.TenantReady }},
		"woken by the clock":      {Given: woken, Want: waits, State: state{Waits: true}},
		"woken by a client": {Given: func(w *tt.World) {
			woken(w)
			w.Tenant.Annotations = map[string]string{v1alpha1.LastUsedAnnotation: w.Now.Format(time.RFC3339)}
		}},
	})
	tt.Run(t, func(w *tt.World) tt.Method { return resource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"deleted in its turn": {Given: func(w *tt.World) { queue.Take(w.Context().Name(), startqueue.Asked, w.Now) }, State: state{Free: true}},
	})
}
