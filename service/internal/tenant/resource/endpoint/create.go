package endpoint

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/tenant/controllercontext"
	"berth.dev/berth/service/internal/tenant/key"
	"berth.dev/berth/service/internal/tenant/validation"
)

const (
	// recheckPort stands in for a watch: other people's Services are not cached.
	recheckPort = 10 * time.Second
	// addressPatience is how long a Service that is made again tries for its old port and cluster IP.
	addressPatience = 30 * time.Second
)

// EnsureCreated applies the Service. It leaves recording the address to clusterstatus, in the next pass.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	available := cc.Condition(v1alpha1.ConditionEndpointAvailable)
	patient := cc.Service == nil && cc.Object.Status.Endpoint.ClusterIP != "" &&
		(available.Status == metav1.ConditionTrue || cc.Now.Sub(available.LastTransitionTime.Time) < addressPatience)

	err := owned.Apply(ctx, r.config.Objects, key.Owner(cc.Object), service(cc), keepAssigned(cc, patient))
	if field, cause := refusedField(err); field != "" && patient {
		err = chain.Transient(v1alpha1.ReasonNoExternalEndpoint, "Service %s cannot have its address back yet: %s", key.Object(cc.Object).Name, cause)
	} else if strings.HasSuffix(field, "nodePort") {
		cc.RequeueAfter(recheckPort)
		err = validation.Refuse("spec.endpoint.port", "%s; choose a free node port, or leave the field out to have one assigned", cause)
	}
	if err != nil && cc.Service == nil {
		cc.Failed(v1alpha1.ConditionEndpointAvailable, err)
	} else {
		cc.Report(err)
		reportAvailable(cc)
	}
	reportJoinable(cc)
	return nil
}

// refusedField returns the first field of the Service that the API server refused.
func refusedField(err error) (field, cause string) {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(status) || status.ErrStatus.Details == nil || len(status.ErrStatus.Details.Causes) == 0 {
		return "", ""
	}
	first := status.ErrStatus.Details.Causes[0]
	return first.Field, first.Message
}

func reportAvailable(cc *controllercontext.Context) {
	address, name := cc.Object.Status.Endpoint, key.Object(cc.Object).Name
	missing := func(message string) {
		cc.SetCondition(v1alpha1.ConditionEndpointAvailable, metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint, message)
	}
	switch {
	case cc.Service == nil && address.Host == "":
		cc.Await(v1alpha1.ConditionEndpointAvailable, "Service "+name)
	case cc.Service == nil:
		missing(fmt.Sprintf("Service %s did not exist. Berth has made it again.", name))
	case awaitsLoadBalancer(cc.Service) && (address.Host == "" || address.Type == v1alpha1.EndpointLoadBalancer):
		missing(fmt.Sprintf("The load balancer of Service %s has no address yet. If that lasts, check that this cluster has a load balancer controller.", name))
	case address.Host == "":
		missing("No ready node has an address to advertise. Set spec.endpoint.host.")
	default:
		cc.Done(v1alpha1.ConditionEndpointAvailable, "The API server is advertised at "+key.URL(cc.Object)+".")
	}
}

func awaitsLoadBalancer(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0
}

func reportJoinable(cc *controllercontext.Context) {
	set := func(status metav1.ConditionStatus, reason, message string) {
		cc.SetCondition(v1alpha1.ConditionJoinable, status, reason, message)
	}
	switch address := cc.Object.Status.Endpoint; {
	case !cc.Holds(v1alpha1.ConditionEndpointAvailable):
		set(metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint, "The tenant has no address yet.")
	case address.Type == v1alpha1.EndpointClusterIP && address.Source != v1alpha1.HostFromSpec:
		set(metav1.ConditionFalse, v1alpha1.ReasonNoExternalEndpoint,
			"A cluster IP can be reached only inside the management cluster. For machines outside, set spec.endpoint.type to NodePort or LoadBalancer.")
	case address.Source == v1alpha1.HostFromNode:
		set(metav1.ConditionTrue, v1alpha1.ReasonNodeAddress, fmt.Sprintf(
			"%s is one management node's own address, and is lost with that node. Set spec.endpoint.host to a name that outlives it.", address.Host))
	default:
		set(metav1.ConditionTrue, v1alpha1.ReasonAvailable, "Machines outside can use "+key.URL(cc.Object)+".")
	}
}
