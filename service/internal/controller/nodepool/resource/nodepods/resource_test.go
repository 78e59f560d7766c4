package nodepods

import (
	"context"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/controller/nodepool/nodespec"
	"berth.dev/berth/service/internal/controller/nodepool/podfault"
	"berth.dev/berth/service/internal/controller/nodepool/pooltest"
	"berth.dev/berth/service/internal/testenv"
	ft "berth.dev/berth/service/internal/workers/workerstest"
)

func created(w *ft.World) func(context.Context, *controllercontext.Context) error {
	r, err := New(Config{Objects: w.Objects, Settings: pooltest.Settings, Faults: &podfault.Faults{
		Objects: w.Objects, KVMResource: "example.com/kvm", FailedAfter: 2 * time.Minute,
	}})
	w.Must(err)
	return r.EnsureCreated
}

func TestEnsureCreated(t *testing.T) {
	update := []string{"update Deployment"}
	running := func(edit func(*ft.World, pooltest.Node)) func(*ft.World) {
		return func(w *ft.World) { edit(w, pooltest.Running(w, v1alpha1.ClaimJoined)) }
	}
	resize := func(w *ft.World) { w.Pool.Spec.Pods.Resources.Limits.CPU = new(resource.MustParse("4")) }
	refused := func(message string) func(*ft.World) {
		return running(func(_ *ft.World, n pooltest.Node) {
			n.Pod.Status.Phase = corev1.PodFailed
			n.Deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: "ReplicaFailure", Status: "True", Reason: "FailedCreate", Message: message}}
		})
	}
	stalled := []string{"invalid UnavailablePods"}
	ft.Run(t, pooltest.Writing(created), ft.Cases[[]string]{
		"a new node gets a Deployment":          {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoining) }, State: []string{"create Deployment"}},
		"none starts for a hibernated tenant":   {Given: func(w *ft.World) { pooltest.Claimed(w, v1alpha1.ClaimJoined); w.Tenant.Spec.Hibernated = true }},
		"one that serves waits for its drain":   {Given: running(func(w *ft.World, _ pooltest.Node) { resize(w) })},
		"one that does not is replaced at once": {Given: running(func(w *ft.World, n pooltest.Node) { resize(w); n.Unready() }), State: update},
		"a quota is quoted": {Given: refused(`pods "a" is forbidden: exceeded quota`), State: update, Want: stalled,
			Says: []string{"created: exceeded quota"}},
		"Pod Security names the label": {Given: refused(`violates PodSecurity "baseline"`), State: update, Want: stalled,
			Says: []string{"enforce=privileged"}},
		"KVM is missed at once": {State: update, Want: []string{"invalid NoKVM"}, Says: []string{"emulation: true"},
			Given: running(func(w *ft.World, n pooltest.Node) {
				n.Pod.CreationTimestamp.Time = w.Now
				n.Unschedulable("0/1 nodes are available: 1 Insufficient example.com/kvm.")
			})},
		"a volume may be on its way": {State: update, Want: []string{"waiting UnavailablePods"}, Given: running(func(w *ft.World, n pooltest.Node) {
			n.Pod.CreationTimestamp.Time = w.Now
			n.Unschedulable("pod has unbound immediate PersistentVolumeClaims")
		})},
		"a class is named": {State: update, Want: stalled, Says: []string{"StorageClass nope"}, Given: running(func(w *ft.World, n pooltest.Node) {
			w.Pool.Spec.Pods.StorageClassName = "nope"
			n.Unschedulable("pod has unbound immediate PersistentVolumeClaims")
		})},
		"but not for ever": {State: update, Want: stalled, Says: []string{"default StorageClass"}, Given: running(func(_ *ft.World, n pooltest.Node) {
			n.Unschedulable("pod has unbound immediate PersistentVolumeClaims")
		})},
	})
}

func TestNothingIsMadeAgainstAPolicy(t *testing.T) {
	w := ft.NewWorld(t)
	pooltest.Claimed(w, v1alpha1.ClaimJoined)
	w.Start()
	cc := pooltest.Observed(w)
	cc.Forbidden = true
	w.Must(created(w)(t.Context(), cc))
	testenv.Equal(t, "writes", nil, w.Writes())
}

func TestAnotherReleaseKeepsANodeThatRuns(t *testing.T) {
	w := ft.NewWorld(t)
	node := pooltest.Running(w, v1alpha1.ClaimJoined)
	w.Start()
	pooltest.Writing(created)(w)
	next := func(w *ft.World) func(context.Context, *controllercontext.Context) error {
		return (&Resource{Config{Objects: w.Objects, Settings: nodespec.Settings{PodImage: "berth-node:2"}, Faults: &podfault.Faults{}}}).EnsureCreated
	}
	writes, _ := pooltest.Writing(next)(w)
	testenv.Equal(t, "while it runs", nil, writes)
	w.Remove(node.Pod)
	writes, _ = pooltest.Writing(next)(w)
	testenv.Equal(t, "once it has no pod", []string{"update Deployment"}, writes)
}
