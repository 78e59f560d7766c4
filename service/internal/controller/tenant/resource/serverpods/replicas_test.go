package serverpods

import (
	"testing"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestScalingAmidUnfinishedChanges(t *testing.T) {
	type pod = controllercontext.Pod
	serving, failed := pod{Health: ready, Template: "first"}, pod{Health: crashed, Template: "second"}
	for name, c := range map[string]struct {
		older       []pod
		latest      bool
		asked, want int32
	}{
		"two templates":               {older: []pod{serving}, latest: true, asked: 1, want: 1},
		"three templates":             {older: []pod{serving, failed}, latest: true, asked: 1, want: 2},
		"the third has no pod":        {older: []pod{serving, failed}, asked: 1, want: 2},
		"one of the three is leaving": {older: []pod{serving, {Health: crashed, Template: "second", Leaving: true}}, latest: true, asked: 1, want: 1},
		"no pod serves":               {older: []pod{{Health: crashed, Template: "first"}, failed}, latest: true, asked: 1, want: 1},
		"scaling up":                  {older: []pod{serving, failed}, latest: true, asked: 3, want: 3},
	} {
		t.Run(name, func(t *testing.T) {
			w := tt.NewWorld(t)
			w.Running()
			runPods(w, 2, crashed)
			if !c.latest {
				w.Workload.Pods = nil
			}
			w.Workload.Pods = append(w.Workload.Pods, c.older...)
			w.Tenant.Spec.ControlPlane.Replicas = &c.asked
			w.Must(newResource(w).apply(t.Context(), w.Context()))

			live := w.Deployment()
			w.Find(live)
			testenv.Equal(t, "replicas", c.want, *live.Spec.Replicas)
		})
	}
}
