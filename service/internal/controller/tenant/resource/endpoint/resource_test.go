package endpoint

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

const (
	create, update = "create Service demo-ID", "update Service demo-ID"
)

// observe returns the Service's spec as it was last written, or nil.
func observe(w *tt.World, _ tt.Pass) *corev1.ServiceSpec {
	if service := (&corev1.Service{ObjectMeta: key.Object(w.Tenant)}); w.Find(service) {
		return &service.Spec
	}
	return nil
}

func newResource(w *tt.World) *Resource {
	r, err := New(Config{Objects: w.Objects})
	w.Must(err)
	return r
}

func ensureCreated(w *tt.World) tt.Method { return newResource(w).EnsureCreated }

func spec(serviceType corev1.ServiceType, port, nodePort int32, edits ...func(*corev1.ServiceSpec)) *corev1.ServiceSpec {
	s := &corev1.ServiceSpec{
		Type:     serviceType,
		Selector: map[string]string{"berth.dev/tenant-id": tt.ID, "app.kubernetes.io/component": "control-plane"},
		Ports:    []corev1.ServicePort{{Name: "https", Port: port, TargetPort: intstr.FromInt32(6443), NodePort: nodePort}},
	}
	for _, edit := range edits {
		edit(s)
	}
	return s
}

func conditions(available string) tt.Conditions {
	return tt.Conditions{"EndpointAvailable": available}
}

// refusal is a simulated API server's answer to a value that another Service has.
func refusal(path string) error {
	return apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, "demo", field.ErrorList{field.Invalid(field.NewPath(path), "x", "already allocated")})
}

var (
	awaited   = conditions("False Provisioning")
	missing   = conditions("False NoExternalEndpoint")
	available = conditions("True Available")
)

func TestEnsureCreated(t *testing.T) {
	tt.Run(t, ensureCreated, observe, tt.Cases[*corev1.ServiceSpec]{
		"new NodePort": {
			Reason: "The port is left to the management cluster.",
			Given:  (*tt.World).Placed,
			Want:   tt.Result{Writes: []string{create}, Conditions: awaited},
			State:  spec("NodePort", 6443, 0),
		},
		"new LoadBalancer with every option": {
			Reason: "The spec's port, class and ranges reach the Service.",
			Given:  func(w *tt.World) { w.Tenant.Spec = tt.FullSpec(); w.Placed() },
			Want:   tt.Result{Writes: []string{create}, Conditions: awaited},
			State: spec("LoadBalancer", 443, 0, func(s *corev1.ServiceSpec) {
				s.LoadBalancerClass, s.LoadBalancerSourceRanges = new("example.com/balancer"), []string{"192.0.2.0/24"}
			}),
		},
		"new, with a host that is known before the Service": {
			Reason: "A first Service is no repair.",
			Given:  func(w *tt.World) { w.Placed(); w.Tenant.Status.Endpoint.Host = "api.example.com" },
			Want:   tt.Result{Writes: []string{create}, Conditions: awaited},
			State:  spec("NodePort", 6443, 0),
		},
		"IPv6 host": {
			Reason: "The Service must listen in the host's family.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Adjust = func(cc *controllercontext.Context) { cc.WantedHost = "2001:db8::1" }
			},
			Want:  tt.Result{Writes: []string{create}, Conditions: awaited},
			State: spec("NodePort", 6443, 0, func(s *corev1.ServiceSpec) { s.IPFamilyPolicy = new(corev1.IPFamilyPolicyPreferDualStack) }),
		},
		"load balancer without an address": {
			Reason: "The message says what to check.",
			Given:  func(w *tt.World) { w.Tenant.Spec.Endpoint.Type = "LoadBalancer"; w.Placed() },
			Then:   func(*tt.World) {},
			Want:   tt.Result{Conditions: tt.Conditions{"EndpointAvailable": "False NoExternalEndpoint"}},
			State:  spec("LoadBalancer", 6443, 0),
			Says:   []string{"Service demo-ID", "load balancer controller"},
		},
		"no node address": {
			Reason: "The message names the field that cures it.",
			Given:  (*tt.World).Placed,
			Then:   func(*tt.World) {},
			Want:   tt.Result{Conditions: tt.Conditions{"EndpointAvailable": "False NoExternalEndpoint"}},
			State:  spec("NodePort", 6443, 0),
			Says:   []string{"spec.endpoint.host"},
		},
		"ClusterIP": {
			Reason: "A cluster IP is an address too.",
			Given:  func(w *tt.World) { w.Tenant.Spec.Endpoint.Type = "ClusterIP"; w.Placed() },
			Then: func(w *tt.World) {
				w.Tenant.Status.Endpoint = v1alpha1.EndpointStatus{Host: tt.ClusterIP, Port: 6443, Type: "ClusterIP", Source: "Service"}
			},
			Want:  tt.Result{Conditions: conditions("True Available")},
			State: spec("ClusterIP", 6443, 0),
			Says:  []string{"https://10.0.0.7:6443"},
		},
		"name taken": {
			Reason: "Someone else's Service is left as it is.",
			Given:  func(w *tt.World) { w.Placed(); w.Put(&corev1.Service{ObjectMeta: key.Object(w.Tenant)}) },
			Want:   tt.Result{Conditions: conditions("False NameTaken"), Errors: []string{"invalid NameTaken"}},
			State:  &corev1.ServiceSpec{},
		},
		"port taken": {
			Reason: "The message has the field and the fix, and the port is tried again since no watch will tell.",
			Given: func(w *tt.World) {
				w.Tenant.Spec.Endpoint.Port = 31000
				w.Placed()
				w.RefuseAll(create, refusal("spec.ports[0].nodePort"))
			},
			Want: tt.Result{
				Conditions: conditions("False ValidationFailed"),
				Errors:     []string{"invalid ValidationFailed"},
			},
			Says: []string{"spec.endpoint.port: ", "choose a free node port"},
		},
	})
}

func TestEnsureCreatedKeepsTheAddress(t *testing.T) {
	serviceGone := func(w *tt.World) { w.Running(); w.Remove(w.Service("NodePort")) }

	tt.Run(t, ensureCreated, observe, tt.Cases[*corev1.ServiceSpec]{
		"Service edited": {
			Reason: "It is put back on the advertised port.",
			Given:  func(w *tt.World) { w.Running(); w.Put(w.Service("ClusterIP")) },
			Want:   tt.Result{Writes: []string{update}, Conditions: available},
			State:  spec("NodePort", 6443, tt.NodePort),
		},
		"Service deleted": {
			Reason: "It comes back with its port and cluster IP.",
			Given:  serviceGone,
			Want:   tt.Result{Writes: []string{create}, Conditions: missing},
			State:  spec("NodePort", 6443, tt.NodePort, func(s *corev1.ServiceSpec) { s.ClusterIP = tt.ClusterIP }),
		},
		"old address not yet released": {
			Reason: "That is no fault of the spec, so it is retried.",
			Given:  func(w *tt.World) { serviceGone(w); w.RefuseAll(create, refusal("spec.clusterIPs")) },
			Want:   tt.Result{Conditions: missing, Errors: []string{"transient NoExternalEndpoint"}},
		},
		"old cluster IP lost for good": {
			Reason: "After a while any cluster IP will do.",
			Given: func(w *tt.World) {
				serviceGone(w)
				w.Set(v1alpha1.ConditionEndpointAvailable, metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint)
				w.Now = w.Now.Add(addressTimeout)
			},
			Want:  tt.Result{Writes: []string{create}, Conditions: missing},
			State: spec("NodePort", 6443, tt.NodePort),
		},
		"move to a taken port": {
			Reason: "A bad edit leaves the running tenant available on its old port.",
			Given:  (*tt.World).Running,
			Then: func(w *tt.World) {
				w.Tenant.Spec.Endpoint.Port = 31000
				w.RefuseAll(update, refusal("spec.ports[0].nodePort"))
			},
			Want:  tt.Result{Errors: []string{"invalid ValidationFailed"}},
			State: spec("NodePort", 6443, tt.NodePort),
		},
		"move to a load balancer": {
			Reason: "The old address stays available while the new one is being made.",
			Given:  (*tt.World).Running,
			Then:   func(w *tt.World) { w.Tenant.Spec.Endpoint.Type = "LoadBalancer" },
			Want:   tt.Result{Writes: []string{update}},
			State:  spec("LoadBalancer", 6443, 0),
		},
		"load balancer's own choices": {
			Reason: "A class and address that its controller set survive an update.",
			Given: func(w *tt.World) {
				w.Tenant.Spec.Endpoint.Type = "LoadBalancer"
				w.Placed()
				live := w.Service("LoadBalancer")
				live.Spec.LoadBalancerClass, live.Spec.LoadBalancerIP = new("example.com/default"), "192.0.2.9"
				w.Put(live)
			},
			Want: tt.Result{Writes: []string{update}, Conditions: missing},
			State: spec("LoadBalancer", 6443, 0, func(s *corev1.ServiceSpec) {
				s.LoadBalancerClass, s.LoadBalancerIP = new("example.com/default"), "192.0.2.9"
			}),
		},
	})
}

func TestEnsureDeleted(t *testing.T) {
	tt.Run(t, func(w *tt.World) tt.Method { return newResource(w).EnsureDeleted }, observe, tt.Cases[*corev1.ServiceSpec]{
		"running tenant": {
			Reason: "The Service goes.",
			Given:  func(w *tt.World) { w.Running(); w.Terminating() },
			Want:   tt.Result{Writes: []string{"delete Service demo-ID"}},
		},
		"load balancer being taken down": {
			Reason: "Its finalizer does not hold the tenant.",
			Given: func(w *tt.World) {
				w.Running()
				held := &corev1.Service{ObjectMeta: key.Object(w.Tenant)}
				held.Finalizers = []string{"example.com/balancer"}
				w.Put(w.Owned(held))
				w.Terminating()
			},
			Want:  tt.Result{Writes: []string{"delete Service demo-ID"}},
			State: &corev1.ServiceSpec{},
		},
		"someone else's Service": {
			Reason: "Berth removes only what it made.",
			Given: func(w *tt.World) {
				w.Placed()
				w.Put(&corev1.Service{ObjectMeta: key.Object(w.Tenant)})
				w.Terminating()
			},
			State: &corev1.ServiceSpec{},
		},
		"never started": {Reason: "Deletion succeeds where creation never ran.", Given: (*tt.World).Terminating},
	})
}
