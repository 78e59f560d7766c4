package serverpods

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

func TestSurgeWait(t *testing.T) {
	type pods = []controllercontext.Pod
	type scene struct {
		live, desired *appsv1.Deployment
		workload      controllercontext.Workload
	}
	old, current := controllercontext.Pod{Health: ready, Template: "old"}, controllercontext.Pod{Health: ready, Template: "live"}
	leaving, coming := controllercontext.Pod{Leaving: true, Template: "old"}, controllercontext.Pod{Health: starting, Template: "live"}
	asking := func(template string) *appsv1.Deployment {
		d := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32(1))}}
		d.Spec.Template.Annotations = map[string]string{key.TemplateAnnotation: template}
		d.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentProgressing, LastUpdateTime: metav1.NewTime(tt.Now.Add(-time.Second))}}
		return d
	}
	stopped := func(s *scene) { *s.live.Spec.Replicas = 0 }
	const rest = progressTimeout - time.Second
	for name, c := range map[string]struct {
		pods   pods
		change func(*scene)
		want   time.Duration
	}{
		"at rest":                     {pods: pods{current}},
		"an old pod stops":            {pods: pods{leaving, current}, want: progressTimeout},
		"it has yet to go":            {pods{current}, func(s *scene) { s.workload.Clearing = true }, progressTimeout},
		"a new pod starts":            {pods: pods{old, coming}, want: rest},
		"a new pod is not yet seen":   {pods: pods{old}, want: rest},
		"the last change is not seen": {pods{current}, func(s *scene) { s.live.Generation++ }, progressTimeout},
		"a new pod fails":             {pods: pods{old, {Health: crashed, Template: "live"}}},
		"a new pod is refused":        {pods{old}, func(s *scene) { s.workload.Refusal = "quota" }, 0},
		"a new pod hangs":             {pods{old, coming}, func(s *scene) { s.live.Status.Conditions[0].LastUpdateTime.Time = tt.Now.Add(-time.Hour) }, 0},
		"a version is taken back":     {pods{old, coming}, func(s *scene) { s.live.Spec.Template.Annotations[key.VersionAnnotation] = "v1.35.0" }, 0},
		"no pod would start":          {pods{leaving, current}, func(s *scene) { s.desired = asking("live") }, 0},
		"more replicas":               {pods{leaving, current}, func(s *scene) { s.desired = asking("live"); *s.desired.Spec.Replicas = 2 }, progressTimeout},
		"a wake beside one pod":       {pods{leaving}, stopped, 0},
		"a wake beside two":           {pods{leaving, leaving}, stopped, progressTimeout},
	} {
		s := &scene{live: asking("live"), desired: asking("next"), workload: controllercontext.Workload{Pods: c.pods}}
		if c.change != nil {
			c.change(s)
		}
		testenv.Equal(t, name, c.want, surgeWait(s.live, s.desired, s.workload, tt.Now))
	}
}

func TestHeldChangeGoesOutWhenThePodsHaveStopped(t *testing.T) {
	w := tt.NewWorld(t)
	w.Running()
	runPods(w, 1, ready, ready)
	w.Workload.Pods[0].Leaving = true
	w.Adjust = renew
	held := w.Call(ensureCreated(w))
	testenv.Equal(t, "writes", nil, held.Result.Writes)
	testenv.Equal(t, "rolled out", false, held.RolledOut)

	w.Workload.Pods = w.Workload.Pods[1:]
	testenv.Equal(t, "writes", []string{"update Deployment demo-ID"}, w.Call(ensureCreated(w)).Result.Writes)
}
