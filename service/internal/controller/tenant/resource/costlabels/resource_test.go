package costlabels

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

func ensure(w *tt.World) tt.Method {
	r, err := New(Config{Objects: w.Objects, Keys: []string{"team"}})
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	pod, disk := metav1.ObjectMeta{Namespace: "team", Name: "pod"}, metav1.ObjectMeta{Namespace: "team", Name: "disk"}
	labelled := func(w *tt.World) {
		w.Placed()
		w.Tenant.Labels = map[string]string{"team": "shop", "other": "x"}
		w.Put(w.Owned(&corev1.Pod{ObjectMeta: pod}), w.Owned(&corev1.PersistentVolumeClaim{ObjectMeta: disk}),
			&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "foreign"}})
	}
	both := tt.Result{Writes: []string{"patch Pod pod", "patch PersistentVolumeClaim disk"}}
	state := func(w *tt.World, _ tt.Pass) (values []string) {
		for _, object := range []client.Object{&corev1.Pod{ObjectMeta: pod}, &corev1.PersistentVolumeClaim{ObjectMeta: disk}} {
			w.Find(object)
			values = append(values, object.GetLabels()["team"]+object.GetLabels()["other"])
		}
		return values
	}
	tt.Run(t, ensure, state, tt.Cases[[]string]{
		"only the chosen label, on only the tenant's objects": {Given: labelled, Want: both, State: []string{"shop", "shop"}},
		"it is taken off again": {Given: labelled, Then: func(w *tt.World) { w.Tenant.Labels = nil }, Want: both,
			State: []string{"", ""}},
		"the spec's pod label wins": {
			Given: func(w *tt.World) {
				labelled(w)
				w.Tenant.Spec.ControlPlane.PodLabels = map[string]string{"team": "own"}
				w.Put(w.Owned(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "pod", Labels: map[string]string{"team": "own"}}}))
			},
			Want: tt.Result{Writes: both.Writes[1:]}, State: []string{"own", "shop"},
		},
	})
}
