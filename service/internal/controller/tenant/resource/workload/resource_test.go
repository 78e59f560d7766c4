package workload

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/tenantapi"
)

func newResource(w *tt.World) *Resource {
	w.Adjust = func(cc *controllercontext.Context) { cc.Workload = controllercontext.Workload{} }
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func TestEnsureCreatedObservesTheWorkload(t *testing.T) {
	type pods = []controllercontext.Pod
	type state struct {
		Workload        controllercontext.Workload
		Replicas, Ready int32
		Version         string
	}
	observe := func(w *tt.World, pass tt.Pass) state {
		return state{pass.Workload, w.Tenant.Status.Replicas, w.Tenant.Status.ReadyReplicas, w.Tenant.Status.Version}
	}
	pod := func(w *tt.World, name, version string) *corev1.Pod {
		return w.Pod(name, map[string]string{key.VersionAnnotation: version, key.HostsAnnotation: tt.Host, key.StoreAnnotation: "https://store"})
	}
	endingIn := func(left time.Duration) func(*tt.World) {
		return func(w *tt.World) {
			w.Running()
			p := pod(w, "a", tt.Version)
			p.DeletionTimestamp = new(metav1.NewTime(w.Now.Add(left)))
			w.Put(p)
		}
	}
	newer, leaving := tt.ReadyPod(), tt.ReadyPod()
	newer.Version, leaving.Leaving = "v1.34.10", true
	stuck, scheduling := tt.ReadyPod(), tt.ReadyPod()
	stuck.Ready, stuck.Faulty, stuck.Problem = false, true, "pod a is starting, and has not been ready for 10 minutes; see kubectl describe pod -n team a"
	crashing := stuck
	crashing.Problem = "container kube-apiserver ran out of memory and exited with code 137 (OOMKilled; pod a; restarts: 1)"
	scheduling.Candidates = []tenantapi.Candidate{{Program: "kube-scheduler", Pod: "a", Started: tt.Now.Unix()}}

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"two versions": {
			Reason: "The status has the oldest that serves, compared as numbers.",
			Given: func(w *tt.World) {
				w.Running()
				w.Put(w.Deployment(), pod(w, "b", tt.Version), pod(w, "a", "v1.34.10"))
			},
			State: state{controllercontext.Workload{Exists: true, ScaledUp: true, Pods: pods{newer, tt.ReadyPod()}}, 2, 2, tt.Version},
		},
		"leaving pod": {
			Reason: "It is not counted, and is looked at again when its grace ends.",
			Given:  endingIn(time.Minute),
			Want:   tt.Result{RequeueAfter: time.Minute},
			State:  state{Workload: controllercontext.Workload{Pods: pods{leaving}}, Version: tt.Version},
		},
		"pod on a lost node": {
			Reason: "A pod past its grace holds up nothing. The version stays as last seen.",
			Given:  endingIn(0),
			State:  state{Version: tt.Version},
		},
		"not ours, or ended": {
			Reason: "Evicted pods, pods of another namespace and someone else's Deployment do not count.",
			Given: func(w *tt.World) {
				w.Running()
				evicted, elsewhere := pod(w, "a", tt.Version), pod(w, "b", tt.Version)
				evicted.Status.Phase, elsewhere.Namespace = corev1.PodFailed, "other"
				w.Put(evicted, elsewhere, &appsv1.Deployment{ObjectMeta: key.Object(w.Tenant)})
			},
			State: state{Version: tt.Version},
		},
		"a start that never ends": {
			Reason: "A volume that does not mount shows no error in the pod's status.",
			Given: func(w *tt.World) {
				w.Running()
				p := pod(w, "a", tt.Version)
				p.Status.Conditions[0].Status, p.Status.Conditions[0].LastTransitionTime = corev1.ConditionFalse, metav1.NewTime(w.Now.Add(-startTimeout))
				w.Put(p)
			},
			State: state{Workload: controllercontext.Workload{Pods: pods{stuck}}, Replicas: 1, Version: tt.Version},
		},
		"a crash loop between two crashes": {
			Given: func(w *tt.World) {
				w.Running()
				p := pod(w, "a", tt.Version)
				p.Status.Conditions[0].Status, p.Status.Conditions[0].LastTransitionTime = corev1.ConditionFalse, metav1.NewTime(w.Now)
				p.Status.ContainerStatuses = []corev1.ContainerStatus{{
					Name: "kube-apiserver", Started: new(true), RestartCount: 1,
					State:                corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(w.Now)}},
					LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}},
				}}
				w.Put(p)
			},
			State: state{Workload: controllercontext.Workload{Pods: pods{crashing}}, Replicas: 1, Version: tt.Version},
		},
		"candidates": {
			Reason: "Only a container that runs can lead.",
			Given: func(w *tt.World) {
				w.Running()
				p, running := pod(w, "a", tt.Version), corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.NewTime(w.Now)}}
				p.Status.ContainerStatuses = []corev1.ContainerStatus{
					{Name: "kube-apiserver", State: running}, {Name: "kube-controller-manager"}, {Name: "kube-scheduler", State: running},
				}
				w.Put(p)
			},
			State: state{controllercontext.Workload{Pods: pods{scheduling}}, 1, 1, tt.Version},
		},
		"quota": {
			Reason: "Only the Deployment knows why there is no pod.",
			Given:  replicaFailure("FailedCreate", "exceeded quota"),
			State:  state{Workload: controllercontext.Workload{Exists: true, ScaledUp: true, Refusal: "exceeded quota"}},
		},
		"a deletion was refused": {
			Reason: "That keeps no pod from starting, and the condition outlasts it.",
			Given:  replicaFailure("FailedDelete", "unable to delete pods"),
			State:  state{Workload: controllercontext.Workload{Exists: true, ScaledUp: true}},
		},
	})
}

func replicaFailure(reason, message string) func(*tt.World) {
	return func(w *tt.World) {
		w.Addressed()
		refused := w.Deployment()
		refused.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: "True", Reason: reason, Message: message}}
		w.Put(refused)
	}
}

func TestEnsureDeleted(t *testing.T) {
	pods := func(_ *tt.World, pass tt.Pass) int { return len(pass.Workload.Pods) }
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, pods, tt.Cases[int]{
		"a pod remains": {
			Reason: "Later resources wait for it.",
			Given:  func(w *tt.World) { w.Running(); w.Put(w.Pod("a", nil)); w.Terminating() },
			State:  1,
		},
		"never started": {Reason: "Without an ID, no pod is the tenant's.", Given: (*tt.World).Terminating},
	})
}
