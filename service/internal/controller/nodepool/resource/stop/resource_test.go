package stop

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/workers/nodedisk"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

type state struct {
	Writes []string
	Kept   string
}

func calling(deleting bool) func(*ft.World) (state, []*chain.Error) {
	return func(w *ft.World) (state, []*chain.Error) {
		r, err := New(Config{Objects: w.Objects, GracePeriod: time.Hour})
		w.Must(err)
		method := r.EnsureCreated
		if deleting {
			method = r.EnsureDeleted
		}
		errs := ft.Call(w, pooltest.Observed(w), method)
		disk := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: ft.Namespace, Name: "general-0-x"}}
		w.Find(disk)
		return state{w.Writes(), disk.Annotations[nodedisk.KeptAnnotation]}, errs
	}
}

func at(step v1alpha1.ClaimStep, edit func(*ft.World, pooltest.Node)) func(*ft.World) {
	return func(w *ft.World) { edit(w, pooltest.Running(w, step)) }
}

func TestBothMethods(t *testing.T) {
	stopped, released := state{Writes: []string{"update Deployment"}}, []string{"patch PersistentVolumeClaim", "delete Deployment"}
	cases := ft.Cases[state]{
		"hosts have nothing to stop":    {Given: func(w *ft.World) { w.Member(v1alpha1.ClaimResetting, "a1") }},
		"a node runs through its drain": {Given: at(v1alpha1.ClaimLeaving, func(*ft.World, pooltest.Node) {})},
		"and through an outage":         {Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ pooltest.Node) { w.Tenant.Status.Conditions = nil })},
		"hibernation stops it":          {Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ pooltest.Node) { w.Tenant.Spec.Hibernated = true }), State: stopped},
		"so does sleep": {State: stopped, Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ pooltest.Node) {
			w.Tenant.Status.Sleep.Since = new(metav1.NewTime(w.Now))
		})},
		"so does a deletion": {Given: at(v1alpha1.ClaimJoined, func(w *ft.World, _ pooltest.Node) { w.Tenant = nil }), State: stopped},
		"a released node's disk is kept for the grace period": {
			Given: at(v1alpha1.ClaimResetting, func(*ft.World, pooltest.Node) {}), State: state{released, "2030-01-01T12:59:00Z"},
		},
		"a deleted tenant's for as long as that": {
			Given: at(v1alpha1.ClaimAbandoned, func(w *ft.World, _ pooltest.Node) { w.Tenant = nil }), State: state{released, "erased"},
		},
		"a claim that is not Berth's is not marked": {
			Given: at(v1alpha1.ClaimResetting, func(_ *ft.World, n pooltest.Node) { n.Disk.Labels = nil }), State: state{Writes: released[1:]},
		},
	}
	t.Run("created", func(t *testing.T) { ft.Run(t, calling(false), cases) })
	t.Run("deleted", func(t *testing.T) { ft.Run(t, calling(true), cases) })
}
