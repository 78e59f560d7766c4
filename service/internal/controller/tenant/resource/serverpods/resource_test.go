package serverpods

import (
	"context"
	"errors"
	"testing"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/kube/podhealth"
	"berth.dev/berth/service/internal/testenv"
)

type state struct {
	RolledOut bool
	Reached   int32
}

func observe(w *tt.World, pass tt.Pass) state {
	return state{RolledOut: pass.RolledOut, Reached: w.Tenant.Status.ReachedReplicas}
}

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects, Namespace: tt.BerthNamespace})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func conditions(available, degraded string) tt.Conditions {
	return tt.Conditions{"ControlPlaneAvailable": available, "Degraded": degraded}
}

var (
	ready    = podhealth.Health{Ready: true}
	starting = podhealth.Health{Problem: "Pod b is starting"}
	crashed  = podhealth.Health{Faulty: true, Problem: "Container kube-scheduler exited"}

	awaited = conditions("False Provisioning", "False Functional")
	healthy = conditions("True Available", "False Functional")
	applied = []string{"create NetworkPolicy demo-ID", "create Deployment demo-ID"}
)

// runPods applies the objects of a spec with that many replicas, and simulates pods of their template.
func runPods(w *tt.World, replicas int32, pods ...podhealth.Health) {
	w.Tenant.Spec.ControlPlane.Replicas = &replicas
	w.Must(newResource(w).apply(context.Background(), w.Context()))
	live := w.Deployment()
	w.Find(live)
	w.Workload = controllercontext.Workload{Exists: true}
	for _, health := range pods {
		w.Workload.Pods = append(w.Workload.Pods, controllercontext.Pod{Health: health, Template: live.Spec.Template.Annotations[key.TemplateAnnotation]})
	}
	w.Tenant.Status.Replicas = int32(len(pods))
}

func TestEnsureCreatedApplies(t *testing.T) {
	serving := func(w *tt.World) { w.Running(); runPods(w, 1, ready) }
	updated := []string{"update Deployment demo-ID"}
	woken := func(w *tt.World) {
		serving(w)
		w.Must(w.Objects.Stop(t.Context(), key.Owner(w.Tenant), key.Object(w.Tenant)))
		w.Tenant.Status.Phase, w.Tenant.Status.ReachedReplicas = v1alpha1.TenantHibernated, 0
	}

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"no certificates": {
			Reason: "Pods cannot start without their files.",
			Given: func(w *tt.World) {
				w.Addressed()
				w.Adjust = func(cc *controllercontext.Context) { cc.FilesDigest = "" }
			},
			Want: tt.Result{Conditions: awaited},
			Says: []string{"the certificates"},
		},
		"no store user": {
			Reason: "An API server without its user would crash.",
			Given:  (*tt.World).Placed,
			Want:   tt.Result{Conditions: awaited},
			Says:   []string{"the store"},
		},
		"no address": {
			Reason: "Pods wait for the address that goes into their certificate, so they start once.",
			Given:  func(w *tt.World) { w.Addressed(); w.Tenant.Status.Endpoint.Host = "" },
			Want:   tt.Result{Conditions: awaited},
			Says:   []string{"an address"},
		},
		"load balancer without an address": {
			Reason: "Pods do not wait for a load balancer.",
			Given: func(w *tt.World) {
				w.Addressed()
				w.Tenant.Spec.Endpoint.Type, w.Tenant.Status.Endpoint.Host = v1alpha1.EndpointLoadBalancer, ""
			},
			Want: tt.Result{Writes: applied, Conditions: awaited},
		},
		"one replica": {
			Reason: "The policy comes before the pods, and no budget blocks a drain.",
			Given:  (*tt.World).Addressed,
			Want:   tt.Result{Writes: applied, Conditions: awaited},
		},
		"every option": {
			Reason: "More than one replica has a budget.",
			Given:  func(w *tt.World) { w.Tenant.Spec = tt.FullSpec(); w.Addressed() },
			Want:   tt.Result{Writes: []string{applied[0], applied[1], "create PodDisruptionBudget demo-ID"}, Conditions: awaited},
		},
		"policy refused": {
			Reason: "No pod runs without its policy.",
			Given:  func(w *tt.World) { w.Addressed(); w.RefuseAll(applied[0], errors.New("simulated outage")) },
			Want:   tt.Result{Conditions: awaited, Errors: []string{"transient ReconcileError"}},
		},
		"new files": {
			Reason: "A renewed certificate rolls the pods, which serve meanwhile.",
			Given: func(w *tt.World) {
				serving(w)
				w.Adjust = renew
			},
			Want:  tt.Result{Writes: updated, Conditions: healthy},
			State: state{Reached: 1},
		},
		"Deployment edited": {
			Reason: "It is put back.",
			Given: func(w *tt.World) {
				serving(w)
				live := w.Deployment()
				w.Find(live)
				live.Spec.Template.Spec.Containers[0].Image = "example.com/other"
				w.Put(live)
			},
			Want:  tt.Result{Writes: updated, Conditions: healthy},
			State: state{RolledOut: true, Reached: 1},
		},
		"Deployment deleted": {
			Reason: "It is made again, and the status says that it was missing.",
			Given:  func(w *tt.World) { serving(w); w.Remove(w.Deployment()); w.Workload = controllercontext.Workload{} },
			Want:   tt.Result{Writes: applied[1:], Conditions: conditions("False DeploymentMissing", "True DeploymentMissing")},
			State:  state{Reached: 1},
			Says:   []string{"Deployment demo-ID"},
		},
		"woken before its pod is deleted": {
			Reason: "The pod looks ready, but Kubernetes has been told to stop it.",
			Given:  woken,
			Want:   tt.Result{Conditions: tt.Conditions{"ControlPlaneAvailable": "False Provisioning"}},
			Says:   []string{"the old pods to stop"},
		},
		"woken while its pod drains": {
			Reason: "A new pod need not wait for that.",
			Given:  func(w *tt.World) { woken(w); w.Workload.Pods[0].Leaving = true },
			Want:   tt.Result{Writes: updated, Conditions: awaited},
		},
	})
}

func TestEnsureCreatedReports(t *testing.T) {
	down, limping := conditions("False UnavailablePods", "True UnavailablePods"), conditions("True Available", "True UnavailablePods")

	tt.Run(t, ensureCreated, observe, tt.Cases[state]{
		"first start, half done": {
			Reason: "A first start waits for every pod, and a slow pod is no fault.",
			Given:  func(w *tt.World) { w.Addressed(); runPods(w, 2, ready, starting) },
			Want:   tt.Result{Conditions: awaited},
			State:  state{Reached: 1},
			Says:   []string{"1 of 2"},
		},
		"first start, done": {
			Reason: "Every pod is ready and of the current template.",
			Given:  func(w *tt.World) { w.Addressed(); runPods(w, 2, ready, ready) },
			Want:   tt.Result{Conditions: healthy},
			State:  state{RolledOut: true, Reached: 2},
		},
		"quota": {
			Reason: "A pod that was never created has no status of its own to say why.",
			Given:  func(w *tt.World) { w.Addressed(); runPods(w, 1); w.Workload.Refusal = "exceeded quota" },
			Want:   tt.Result{Conditions: down},
			Says:   []string{"A pod cannot be created: exceeded quota"},
		},
		"only pod crashed": {
			Reason: "The message says how many of how many, which container, and why.",
			Given:  func(w *tt.World) { w.Running(); runPods(w, 1, crashed) },
			Want:   tt.Result{Conditions: down},
			State:  state{Reached: 1},
			Says:   []string{crashed.Problem + ". 1 of 1 control plane pods are unavailable."},
		},
		"recovered": {
			Reason: "Degraded turns False again.",
			Given:  func(w *tt.World) { w.Running(); runPods(w, 1, crashed) },
			Then:   func(w *tt.World) { runPods(w, 1, ready) },
			Want:   tt.Result{Conditions: healthy},
			State:  state{RolledOut: true, Reached: 1},
		},
		"one of three lost": {
			Reason: "The tenant serves, with fewer pods than it had.",
			Given: func(w *tt.World) {
				w.Running()
				runPods(w, 3, ready, starting, ready)
				w.Tenant.Status.ReachedReplicas = 3
			},
			Want:  tt.Result{Conditions: limping},
			State: state{Reached: 3},
			Says:  []string{"1 of 3", starting.Problem},
		},
		"scaling up": {
			Reason: "Pods that the tenant never had are no loss.",
			Given:  func(w *tt.World) { w.Running(); runPods(w, 3, ready, starting, starting) },
			Want:   tt.Result{Conditions: healthy},
			State:  state{Reached: 1},
		},
		"scaling down": {
			Reason: "Pods that leave on request are no loss.",
			Given: func(w *tt.World) {
				w.Running()
				runPods(w, 1, ready, crashed)
				w.Workload.Pods[1].Leaving, w.Tenant.Status.ReachedReplicas = true, 2
			},
			Want:  tt.Result{Conditions: healthy},
			State: state{Reached: 1},
		},
		"replacement cannot start": {
			Reason: "The old pod serves, and the new pod's fault is told.",
			Given:  func(w *tt.World) { w.Running(); runPods(w, 1, ready, crashed) },
			Want:   tt.Result{Conditions: limping},
			State:  state{Reached: 1},
			Says:   []string{"1 of 2", crashed.Problem},
		},
		"second replacement cannot start either": {
			Reason: "The fault that is told is that of the present spec.",
			Given: func(w *tt.World) {
				w.Running()
				runPods(w, 2, ready, podhealth.Health{Faulty: true, Problem: "pod a cannot be scheduled"}, crashed)
				w.Workload.Pods[0].Template, w.Workload.Pods[1].Template = "first", "second"
			},
			Want:  tt.Result{Conditions: limping},
			State: state{Reached: 1},
			Says:  []string{"2 of 3", crashed.Problem},
		},
	})
}

func TestUpdateKeepsARolloutRestart(t *testing.T) {
	const restartedAnnotation = "kubectl.kubernetes.io/restartedAt"
	w := tt.NewWorld(t)
	w.Running()
	runPods(w, 1, ready)
	live := w.Deployment()
	w.Find(live)
	metav1.SetMetaDataAnnotation(&live.Spec.Template.ObjectMeta, restartedAnnotation, "noon")
	w.Put(live)

	runPods(w, 2)
	live = w.Deployment()
	w.Find(live)
	testenv.Equal(t, "replicas", 2, *live.Spec.Replicas)
	testenv.Equal(t, "restart", "noon", live.Spec.Template.Annotations[restartedAnnotation])
}

func TestEnsureDeleted(t *testing.T) {
	deleted := func(w *tt.World) {
		w.Running()
		name := key.Object(w.Tenant)
		w.Put(w.Deployment(), w.Owned(&policyv1.PodDisruptionBudget{ObjectMeta: name}), w.Owned(&networkingv1.NetworkPolicy{ObjectMeta: name}))
		w.Terminating()
	}
	rest := tt.Result{Writes: []string{"delete PodDisruptionBudget demo-ID", "delete NetworkPolicy demo-ID"}}

	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"pods run": {
			Reason: "The pass holds, and the policy stays, while pods run.",
			Given:  func(w *tt.World) { deleted(w); w.Now = w.Now.Add(time.Minute) },
			Want: tt.Result{
				Writes: []string{"delete Deployment demo-ID"}, Errors: []string{"waiting Terminating"},
				Stopped: true, RequeueAfter: podStopTimeout - time.Minute,
			},
			State: state{Reached: 1},
			Says:  []string{"1 left"},
		},
		"pods gone": {
			Reason: "The rest follows the pods.",
			Given:  deleted,
			Then:   func(w *tt.World) { w.Workload.Pods = nil },
			Want:   rest,
			State:  state{Reached: 1},
		},
		"pod that never stops": {
			Reason: "Deletion always ends.",
			Given:  deleted,
			Then:   func(w *tt.World) { w.Now = w.Now.Add(podStopTimeout) },
			Want:   rest,
			State:  state{Reached: 1},
		},
		"never started": {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}

func renew(cc *controllercontext.Context) {
	cc.Record.Keys[key.APIServer+".crt"], cc.FilesDigest = []byte("renewed"), "renewed"
}
