package address

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	tt "berth.dev/berth/service/internal/controller/tenant/tenanttest"
)

func TestPortsWhereLoadBalancersRunOnNodes(t *testing.T) {
	ensure := func(w *tt.World) tt.Method {
		r, err := New(Config{Objects: w.Objects, LoadBalancerOnNodes: true})
		w.Must(err)
		return r.chooseNodeWidePorts
	}
	given := func(port int32, more func(*tt.World)) func(*tt.World) {
		return func(w *tt.World) {
			w.Placed()
			if w.Tenant.Spec.Endpoint = (v1alpha1.Endpoint{Type: v1alpha1.EndpointLoadBalancer, Port: port}); more != nil {
				more(w)
			}
		}
	}
	own, tunnel := freePort("demo-"+tt.ID, nil), freePort("demo-"+tt.ID+"-tunnel", nil)
	observe := func(_ *tt.World, pass tt.Pass) [2]int32 {
		return [2]int32{pass.Spec.Endpoint.Port, pass.Spec.Endpoint.TunnelPort}
	}
	tt.Run(t, ensure, observe, tt.Cases[[2]int32]{
		"new":    {Reason: "It gets a port of its own.", Given: given(0, nil), State: [2]int32{own}},
		"chosen": {Reason: "The user's choice stands.", Given: given(8443, nil), State: [2]int32{8443}},
		"with a node": {
			Reason: "So does its tunnel.", Given: given(0, func(w *tt.World) { w.Tenant.Status.Tunnel.Needed = true }), State: [2]int32{own, tunnel},
		},
		"taken": {
			Reason: "No two can share a port.", State: [2]int32{own + 1},
			Given: given(0, func(w *tt.World) {
				other := w.Service(corev1.ServiceTypeLoadBalancer)
				other.Name, other.Spec.Ports[0].Port = "other", own
				w.Put(other)
			}),
		},
		"the management API's": {
			Reason: "It would cut off the whole cluster.", Given: given(6443, nil), State: [2]int32{own},
			Want: tt.Result{Errors: []string{"invalid ValidationFailed"}}, Says: []string{"spec.endpoint.port", "6443 is its own API's"},
		},
		"in use already": {
			Reason: "Nodes and kubeconfigs know it.", State: [2]int32{6443},
			Given: given(0, func(w *tt.World) { w.Put(w.Service(corev1.ServiceTypeLoadBalancer)) }),
		},
		"another load balancer": {
			Reason: "One with a class is not the cluster's own.", Given: given(0, func(w *tt.World) { w.Tenant.Spec.Endpoint.LoadBalancerClass = "example.com/lb" }),
		},
	})
}
