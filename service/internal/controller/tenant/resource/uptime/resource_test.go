package uptime

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

func ensure(w *tt.World) tt.Method {
	r, err := New()
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	now, earlier := new(metav1.NewTime(tt.Now)), new(metav1.NewTime(tt.Now.Add(-time.Hour)))
	given := func(pods int, uptime v1alpha1.Uptime) func(*tt.World) {
		return func(w *tt.World) {
			w.Workload.Pods, w.Tenant.Status.Uptime = make([]controllercontext.Pod, pods), uptime
		}
	}
	tt.Run(t, ensure, func(_ *tt.World, pass tt.Pass) v1alpha1.Uptime { return pass.Object.Status.Uptime }, tt.Cases[v1alpha1.Uptime]{
		"never run":         {},
		"a pod comes":       {Given: given(1, v1alpha1.Uptime{EarlierSeconds: 5}), State: v1alpha1.Uptime{Since: now, EarlierSeconds: 5}},
		"it runs on":        {Given: given(2, v1alpha1.Uptime{Since: earlier}), State: v1alpha1.Uptime{Since: earlier}},
		"the last has gone": {Given: given(0, v1alpha1.Uptime{Since: earlier, EarlierSeconds: 5}), State: v1alpha1.Uptime{EarlierSeconds: 3605}},
	})
}
