package endpoint

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/exposure"
	"berth.dev/berth/service/internal/controller/tenant/key"
)

// addressTimeout is how long a Service that is made again tries for its old cluster IP.
const addressTimeout = 30 * time.Second

// EnsureCreated applies the Service. It leaves recording the address to the resource address, in the next pass.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	defer func() { cc.EndpointReady = cc.Holds(v1alpha1.ConditionEndpointAvailable) }()
	err := service(cc).Apply(ctx, r.config.Objects, cc)
	if err != nil && cc.Service == nil {
		cc.Failed(v1alpha1.ConditionEndpointAvailable, err)
		return nil
	}
	cc.Report(err)
	reportAvailable(cc)
	return nil
}

func service(cc *controllercontext.Context) exposure.Service {
	spec, current := cc.Exposed(), cc.Object.Status.Endpoint
	desired := exposure.Service{
		ObjectMeta: key.Object(cc.Object),
		Selector:   key.Selector(cc.Object),
		PodPort:    key.APIPort,
		Field:      "port",
		Chosen:     spec.Port,
		Kept:       key.Port(spec, current),
	}
	desired.Annotations = spec.Annotations
	available := cc.Condition(v1alpha1.ConditionEndpointAvailable)
	if cc.Service != nil || available.Status != metav1.ConditionFalse || cc.Now.Sub(available.LastTransitionTime.Time) < addressTimeout {
		desired.ClusterIP = current.ClusterIP
	}
	return desired
}

func reportAvailable(cc *controllercontext.Context) {
	address, name := cc.Object.Status.Endpoint, key.Object(cc.Object).Name
	missing := func(message string) {
		cc.SetCondition(v1alpha1.ConditionEndpointAvailable, metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint, message)
	}
	switch {
	case cc.Service == nil && (address.Host == "" || address.ClusterIP == ""):
		cc.Await(v1alpha1.ConditionEndpointAvailable, "Service "+name)
	case cc.Service == nil:
		missing(fmt.Sprintf("Service %s did not exist. Berth has made it again.", name))
	case awaitsLoadBalancer(cc.Service) && (address.Host == "" || address.Type == v1alpha1.EndpointLoadBalancer):
		missing(fmt.Sprintf("The load balancer of Service %s has no address yet. If that lasts, check that this cluster has a load balancer controller.", name))
	case address.Host == "":
		missing("No ready node has an address to advertise. Set spec.endpoint.host.")
	case address.Kept.Host != "" && address.Kept.Type != address.Type:
		cc.Done(v1alpha1.ConditionEndpointAvailable, fmt.Sprintf(
			"The API server is advertised at %s. For earlier kubeconfigs and nodes, %s stays open until spec.endpoint.retiredHosts lists its host.",
			key.URL(cc.Object), key.Address(address.Kept.Host, address.Kept.Port)))
	case len(address.PreviousHosts) > 0:
		cc.Done(v1alpha1.ConditionEndpointAvailable, fmt.Sprintf("The API server is advertised at %s. It was at %s, which earlier kubeconfigs and nodes still use.",
			key.URL(cc.Object), address.PreviousHosts[0]))
	default:
		cc.Done(v1alpha1.ConditionEndpointAvailable, "The API server is advertised at "+key.URL(cc.Object)+".")
	}
}

func awaitsLoadBalancer(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0
}
