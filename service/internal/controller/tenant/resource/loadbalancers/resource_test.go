package loadbalancers

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
	"berth.dev/berth/service/internal/reconcile/jobs/jobstest"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/testenv"
	"berth.dev/berth/service/internal/workers/balancer"
)

type state struct {
	// Services lists the management cluster's, as the tenant's name and the ports.
	Services []string
	// Shown is what each of the tenant's was told: an address, "pending" or "refused".
	Shown  map[string]string
	Errors []string
}

type world struct {
	*tt.World
	tt.Balancers
	config   Config
	deleting bool
}

func (w *world) ask(name string, ports ...corev1.ServicePort) {
	if len(ports) == 0 {
		ports = []corev1.ServicePort{{Protocol: "TCP", Port: 80, NodePort: 30080}}
	}
	w.Items = append(w.Items, tenantapi.Balancer{Name: types.NamespacedName{Namespace: "shop", Name: name}, ClusterIP: "10.96.0.7", Ports: ports})
}

func (w *world) services() []corev1.Service {
	services, err := balancer.Of(w.T.Context(), w.Direct, w.Tenant)
	w.Must(err)
	return services
}

func (w *world) call() (struct{}, state, string) {
	w.config.Objects, w.config.Balancers, w.config.Answers = w.Objects, &w.Balancers, &jobstest.Inline[struct{}]{}
	r, err := New(w.config)
	w.Must(err)
	method := r.EnsureCreated
	if w.deleting {
		method = r.EnsureDeleted
	}
	s, said := state{Errors: w.Call(method).Result.Errors, Shown: map[string]string{}}, ""
	for _, service := range w.services() {
		s.Services = append(s.Services, fmt.Sprint(service.Annotations["berth.dev/tenant-service"], balancer.Forwards([]corev1.Service{service})))
	}
	for name, status := range w.Shown {
		s.Shown[name], said = map[bool]string{false: "pending", true: "refused"}[status.Refused], said+status.Message
		if len(status.Ingress) > 0 {
			s.Shown[name] = status.Ingress[0].IP
		}
	}
	return struct{}{}, s, said
}

func TestResource(t *testing.T) {
	web, pending, refused := []string{"shop/web[{false 30080 10.96.0.7:80}]"}, map[string]string{"web": "pending"},
		state{Shown: map[string]string{"web": "refused"}}
	asked := func(w *world) { w.ask("web") }
	port := func(port corev1.ServicePort) func(*world) { return func(w *world) { w.ask("web", port) } }
	testenv.Run(t, map[string]testenv.Case[*world, struct{}, state]{
		"nothing is asked for":     {},
		"a request gets a Service": {Given: asked, State: state{Services: web, Shown: pending}},
		"its address is shown": {Given: asked, State: state{Services: web, Shown: map[string]string{"web": "192.0.2.1"}}, Then: func(w *world) {
			service := w.services()[0]
			service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: "192.0.2.1"}}
			w.Put(&service)
		}},
		"it goes with the request":     {Given: asked, Then: func(w *world) { w.Items, w.Shown = nil, nil }},
		"it stays while none is known": {Given: asked, Then: func(w *world) { w.Items, w.Pending = nil, true }, State: state{Services: web, Shown: pending}},
		"it stays while the tenant sleeps": {Given: asked, Then: func(w *world) { w.Items, w.Tenants.Sessions = nil, nil },
			State: state{Services: web, Shown: pending}},
		"it goes with the tenant":         {Given: asked, Then: func(w *world) { w.deleting = true }, State: state{Shown: pending}},
		"a tenant of hosts is left alone": {Given: func(w *world) { asked(w); w.Adjust = nil }},
		"turned off, the tenant is told first": {
			Given: asked, Then: func(w *world) { w.Tenant.Spec.Addons.LoadBalancers.Enabled = new(false) }, State: state{Services: web, Shown: pending},
			Says: []string{"no longer"},
		},
		"the quota's refusal is the Service's, and not the tenant's": {State: refused, Says: []string{"exceeded quota"}, Given: func(w *world) {
			asked(w)
			w.RefuseAll("create Service", apierrors.NewForbidden(corev1.Resource("services"), "lb", errors.New("exceeded quota")))
		}},
		"a failure is reported": {
			Given: func(w *world) { asked(w); w.RefuseAll("create Service", errors.New("simulated")) }, State: state{Errors: []string{"transient ReconcileError"}},
		},
		"it needs a node port":     {Given: port(corev1.ServicePort{Protocol: "TCP", Port: 80}), State: refused, Says: []string{"allocateLoadBalancerNodePorts"}},
		"the overlay stays closed": {Given: port(corev1.ServicePort{Protocol: "UDP", Port: 80, NodePort: nodeprotocol.OverlayPort}), State: refused},
		"no port of the management nodes can be taken": {State: refused, Says: []string{"in place of 22"}, Given: func(w *world) {
			w.config.LoadBalancerOnNodes = true
			w.ask("web", corev1.ServicePort{Protocol: "TCP", Port: 22, NodePort: 30022})
		}},
	}, func(t *testing.T) (*world, testenv.Call[struct{}, state]) {
		w := &world{World: tt.NewWorld(t)}
		w.Running()
		w.Adjust = func(cc *controllercontext.Context) { cc.Pools = []v1alpha1.NodePool{tt.PodPool()} }
		return w, w.call
	})
}

func TestOnlyTheOldestGetOne(t *testing.T) {
	request := tenantapi.Balancer{Ports: []corev1.ServicePort{{Protocol: "TCP", Port: 80, NodePort: 30080}}}
	testenv.Equal(t, "the last that is allowed", "", refusal(request, maxBalancers-1, false))
	testenv.Says(t, refusal(request, maxBalancers, false), "at most 16")
}
