package tunnel

import (
	"errors"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/testenv"
)

type state struct{ NodePort, Servers int32 }

func observe(w *tt.World, _ tt.Pass) (s state) {
	if service := (&corev1.Service{ObjectMeta: key.Tunnel(w.Tenant)}); w.Find(service) && len(service.Spec.Ports) > 0 {
		s.NodePort = service.Spec.Ports[0].NodePort
	}
	if servers := (&appsv1.Deployment{ObjectMeta: key.Tunnel(w.Tenant)}); w.Find(servers) {
		s.Servers = *servers.Spec.Replicas
	}
	return s
}

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r
}

func ready(state string) tt.Conditions { return tt.Conditions{"TunnelReady": state} }

func server(w *tt.World) *corev1.Pod {
	pod := w.Pod("server", nil)
	pod.Labels = key.TunnelSelector(w.Tenant)
	return pod
}

func connected(w *tt.World, agents int) {
	w.Put(server(w))
	w.Tenants.Kubelets.AgentsKnown, w.Tenants.Kubelets.Connected = true, agents
}

func TestServersAreCurrentOnlyWithThePresentKeys(t *testing.T) {
	w := tt.NewWorld(t)
	w.Joined()
	connected(w, 1)
	testenv.Equal(t, "with a server of another template", false, w.Call(newResource(w).EnsureCreated).TunnelCurrent)
	servers, pod := &appsv1.Deployment{ObjectMeta: key.Tunnel(w.Tenant)}, server(w)
	w.Find(servers)
	pod.Annotations = servers.Spec.Template.Annotations
	w.Put(pod)
	testenv.Equal(t, "with a server of the present one", true, w.Call(newResource(w).EnsureCreated).TunnelCurrent)
}

func TestEnsureCreated(t *testing.T) {
	all := []string{
		"create Service demo-ID-tunnel", "create NetworkPolicy demo-ID-tunnel", "create Secret demo-ID-tunnel",
		"create Service demo-ID-egress", "create Deployment demo-ID-tunnel",
	}
	running := state{tt.TunnelNodePort, 1}
	portChosen := func(w *tt.World) { w.Running(); w.Tenant.Spec.Endpoint.TunnelPort = 31000 }

	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureCreated }, observe, tt.Cases[state]{
		"turned off": {
			Reason: "Nothing is made.",
			Given:  func(w *tt.World) { w.Joined(); w.Tenant.Spec.Addons.Konnectivity.Enabled = new(false) },
			Want:   tt.Result{Conditions: ready("False Disabled")},
		},
		"no node": {Reason: "A tenant without nodes pays nothing.", Given: (*tt.World).Running, Want: tt.Result{Conditions: ready("False NoNodes")}},
		"port chosen": {
			Reason: "The port is taken at once, and no server runs.",
			Given:  portChosen,
			Want:   tt.Result{Writes: all[:1], Conditions: ready("False NoNodes")},
			State:  state{NodePort: 31000},
		},
		"port taken": {
			Reason: "The message names the tunnel's own field.",
			Given: func(w *tt.World) {
				portChosen(w)
				taken := field.Invalid(field.NewPath("spec.ports[0].nodePort"), 31000, "already allocated")
				w.RefuseAll(all[0], apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, "demo", field.ErrorList{taken}))
			},
			Want: tt.Result{Conditions: ready("False ValidationFailed"), Errors: []string{"invalid ValidationFailed"}},
			Says: []string{"spec.endpoint.tunnelPort: ", "choose a free node port"},
		},
		"first node": {
			Reason: "The servers wait for the address that goes into their certificate.",
			Given:  func(w *tt.World) { w.Running(); w.Tenant.Status.Tunnel.Needed = true },
			Want:   tt.Result{Writes: all[:1], Conditions: ready("False NoExternalEndpoint")},
			Says:   []string{"Service demo-ID-tunnel"},
		},
		"address known": {
			Reason: "The policy comes before the servers, and a ready control plane pod is no server.",
			Given:  func(w *tt.World) { w.Joined(); w.Put(w.Pod("api", nil)) },
			Want:   tt.Result{Writes: all, Conditions: ready("False NoAgent")},
			State:  running,
			Says:   []string{"api.example.com:30132"},
		},
		"no call has passed": {
			Reason: "The Service follows the ready pods only after a moment, and logs would fail until then.",
			Given: func(w *tt.World) {
				w.Joined()
				connected(w, 1)
				w.Tenants.Kubelets.Unreached = "the API server answers 500"
			},
			Want:  tt.Result{Writes: all, Conditions: ready("Unknown Provisioning")},
			State: running,
			Says:  []string{"has reached a kubelet: the API server answers 500"},
		},
		"no keys": {
			Reason: "No server starts without its certificate.",
			Given: func(w *tt.World) {
				w.Joined()
				w.Adjust = func(cc *controllercontext.Context) { cc.Record = nil }
			},
			Want:  tt.Result{Writes: all[:1], Conditions: ready("False NoAgent")},
			State: state{NodePort: tt.TunnelNodePort},
		},
		"policy refused": {
			Reason: "No server runs without its policy.",
			Given:  func(w *tt.World) { w.Joined(); w.RefuseAll(all[1], errors.New("simulated outage")) },
			Want:   tt.Result{Writes: all[:1], Conditions: ready("False ReconcileError"), Errors: []string{"transient ReconcileError"}},
			State:  state{NodePort: tt.TunnelNodePort},
		},
		"three replicas": {
			Reason: "Two servers are enough.",
			Given:  (*tt.World).Joined,
			Then:   func(w *tt.World) { w.Tenant.Spec.ControlPlane.Replicas = new(int32(3)) },
			Want:   tt.Result{Writes: []string{"update Deployment demo-ID-tunnel"}},
			State:  state{tt.TunnelNodePort, 2},
		},
		"certificate renewed": {
			Reason: "A server reads it only when it starts.",
			Given:  (*tt.World).Joined,
			Then: func(w *tt.World) {
				w.Adjust = func(cc *controllercontext.Context) { cc.Record.Keys["tunnel-server.crt"] = []byte("renewed") }
			},
			Want:  tt.Result{Writes: []string{"update Secret demo-ID-tunnel", "update Deployment demo-ID-tunnel"}},
			State: running,
		},
		"no agent over IPv6": {
			Reason: "The address to check has brackets.",
			Given:  (*tt.World).JoinedOverIPv6,
			Want:   tt.Result{Writes: all, Conditions: ready("False NoAgent")},
			State:  running,
			Says:   []string{"[2001:db8::1]:30132"},
		},
		"one of two agents connected": {
			Reason: "The message claims no more than there is.",
			Given:  (*tt.World).Joined,
			Then:   func(w *tt.World) { w.Tenants.Run(tt.Version, tt.Version); connected(w, 1) },
			Want:   tt.Result{Conditions: ready("True Available")},
			State:  running,
			Says:   []string{"1 of 2 nodes"},
		},
		"a ready server that no node's agent reaches": {
			Reason: "Whatever is connected to it is no node.",
			Given:  func(w *tt.World) { w.Joined(); connected(w, 1) },
			Then:   func(w *tt.World) { connected(w, 0) },
			Want:   tt.Result{Conditions: ready("False NoAgent")},
			State:  running,
		},
		"the last Node deleted": {
			Reason: "Its agent may run on, but it is no node.",
			Given:  func(w *tt.World) { w.Joined(); connected(w, 1) },
			Then:   func(w *tt.World) { w.Tenants.Run() },
			Want:   tt.Result{Conditions: ready("False NoNodes")},
			State:  running,
		},
		"server cannot start": {
			Reason: "The nodes are not blamed.",
			Given:  (*tt.World).Joined,
			Then: func(w *tt.World) {
				pod := server(w)
				pod.Status = corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
					Name: "konnectivity-server", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}},
				}}}
				w.Put(pod)
			},
			Want:  tt.Result{Conditions: ready("False UnavailablePods")},
			State: running,
			Says:  []string{"konnectivity-server"},
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[state]{
		"running tunnel": {
			Reason: "The servers go first, and their policy last.",
			Given:  func(w *tt.World) { w.Joined(); w.Call(newResource(w).EnsureCreated); w.Terminating() },
			Want: tt.Result{Writes: []string{
				"delete Deployment demo-ID-tunnel", "delete Service demo-ID-tunnel", "delete Service demo-ID-egress",
				"delete Secret demo-ID-tunnel", "delete NetworkPolicy demo-ID-tunnel",
			}},
		},
		"someone else's Service": {
			Reason: "Berth removes only what it made.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Put(&corev1.Service{ObjectMeta: key.Tunnel(w.Tenant)})
				w.Terminating()
			},
		},
		"never started": {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}
