package directpods

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

type state struct{ Replace, Direct bool }

func direct(proxy metav1.ConditionStatus, pods ...bool) func(*tt.World) {
	return func(w *tt.World) {
		w.Running()
		store := tt.DataStore(tt.StoreName, metav1.ConditionTrue)
		store.Status.Conditions = append(store.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionProxyReady, Status: proxy})
		w.Put(w.KeyringOf020(), store)
		w.Workload.Pods = nil
		for _, isDirect := range pods {
			pod := tt.ReadyPod()
			pod.Direct = isDirect
			w.Workload.Pods = append(w.Workload.Pods, pod)
		}
	}
}

func TestEnsureCreated(t *testing.T) {
	created := func(w *tt.World) tt.Method {
		r, err := New()
		w.Must(err)
		return r.EnsureCreated
	}
	waits, ready := tt.Result{RequeueAfter: recheck}, metav1.ConditionTrue
	tt.Run(t, created, func(_ *tt.World, pass tt.Pass) state { return state{pass.ReplaceDirect, pass.Record.Direct()} }, tt.Cases[state]{
		"a tenant of this release":  {Given: (*tt.World).Running},
		"no proxy yet":              {Given: direct(metav1.ConditionFalse, true), Want: waits, State: state{Direct: true}},
		"its turn":                  {Given: direct(ready, true), Want: waits, State: state{true, true}},
		"an old pod is left":        {Given: direct(ready, true, false), Want: waits, State: state{true, true}},
		"an old pod may come again": {Given: direct(ready), Want: waits, State: state{true, true}},
		"only new pods":             {Given: direct(ready, false)},
		"hibernated":                {Given: func(w *tt.World) { direct(ready)(w); w.Tenant.Spec.Hibernated = true }},
	})
}

func TestTenantsTakeTurns(t *testing.T) {
	r, _ := New()
	w := tt.NewWorld(t)
	direct(metav1.ConditionTrue, true)(w)
	turn := func(uid types.UID) bool {
		w.Tenant.UID = uid
		return w.Call(r.EnsureCreated).ReplaceDirect
	}
	testenv.Equal(t, "turns", []bool{true, true, true, false, true}, []bool{turn("a"), turn("b"), turn("c"), turn("d"), turn("a")})
	w.Now = w.Now.Add(turnTimeout)
	testenv.Equal(t, "after those are stuck", true, turn("d"))
}
