package templatepools

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/workers/poolkey"
)

func ensure(w *tt.World) tt.Method {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r.EnsureCreated
}

func pools(w *tt.World) (list v1alpha1.NodePoolList) {
	w.Must(w.Direct.List(w.T.Context(), &list))
	return list
}

// with gives the tenant a template with some pools, as JSON.
func with(nodePools string) func(*tt.World) {
	return func(w *tt.World) {
		w.Tenant.Status.ID = "abcdefghijkl"
		w.Inherit(`{"nodePools": [` + nodePools + `]}`)
		w.Adjust = func(cc *controllercontext.Context) { cc.Pools = pools(w).Items }
	}
}

func inRollout(nodePools string, conditions ...metav1.Condition) func(*tt.World) {
	return func(w *tt.World) {
		with(nodePools)(w)
		w.Tenant.Status.Template.Previous = &v1alpha1.TemplateCopy{}
		pool := &pools(w).Items[0]
		pool.Status.Conditions = conditions
		w.Put(pool)
	}
}

func TestEnsureCreated(t *testing.T) {
	const one, two = `{"name": "a", "replicas": 1}`, `{"name": "a", "replicas": 2}`
	wrote := func(verb string) tt.Result { return tt.Result{Writes: []string{verb + " NodePool demo-abcde-a"}} }
	state := func(w *tt.World, pass tt.Pass) string {
		text := pass.TemplatePool.Reason
		for _, pool := range pools(w).Items {
			text += fmt.Sprintf(" %s:%d", pool.Spec.ClusterName, poolkey.Replicas(&pool))
		}
		return strings.TrimSpace(text)
	}
	tt.Run(t, ensure, state, tt.Cases[string]{
		"no template": {},
		"a new pool":  {Given: with(one), Want: wrote("create"), State: "demo:1"},
		"a refused spec makes none": {
			Given: func(w *tt.World) {
				with(one)(w)
				w.Adjust = func(cc *controllercontext.Context) { cc.SpecRefused = true }
			},
		},
		"a user's edit stands": {
			Given: with(one), State: "demo:5",
			Then: func(w *tt.World) { pool := &pools(w).Items[0]; pool.Spec.Replicas = new(int32(5)); w.Put(pool) },
		},
		"the template changes it":          {Given: with(one), Then: with(two), Want: wrote("patch"), State: "demo:2"},
		"the template drops it":            {Given: with(one), Then: with(""), Want: wrote("delete")},
		"but not while it may go back":     {Given: with(one), Then: inRollout(""), State: "demo:1"},
		"the tenant gives up its template": {Given: with(one), Then: func(w *tt.World) { w.Tenant.Status.Template = nil }, State: "demo:1"},
		"a rollout waits for a change":     {Given: with(one), Then: inRollout(two), Want: wrote("patch"), State: "WaitingForPools demo:2"},
		"until the pool is Ready":          {Given: with(one), Then: inRollout(one, metav1.Condition{Type: "Ready", Status: "True"}), State: "demo:1"},
		"a pool that stalls fails it": {
			Given: with(one), Then: inRollout(one, metav1.Condition{Type: "Stalled", Status: "True", Reason: "NoKVM"}),
			Want: tt.Result{Errors: []string{"invalid NoKVM"}}, State: "WaitingForPools demo:1",
		},
	})
}
