// Package exposure applies a Service that is reached from outside, and keeps it
// on its address. A tenant has one for its API and one for its tunnel.
package exposure

import (
	"cmp"
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/validation"
	"berth.dev/berth/service/internal/kube/owned"
)

// Service describes one exposed port.
type Service struct {
	metav1.ObjectMeta
	Selector map[string]string
	// PodPort is also the Service's default port.
	PodPort int32
	// Field is the field of spec.endpoint for the port, and Chosen is its value.
	Field  string
	Chosen int32
	// Kept is the port to ask for: the one chosen, or one that was assigned before.
	Kept int32
	// ClusterIP, if set, is asked for when the Service has to be made.
	ClusterIP string
	// Unready sends connections also to pods that are not ready.
	Unready bool
}

// Apply makes the Service. A node port that is taken is an invalid error that names the field.
func (s Service) Apply(ctx context.Context, objects owned.Objects, cc *controllercontext.Context) error {
	var creating bool
	err := owned.Apply(ctx, objects, key.Owner(cc.Object), s.desired(cc), s.keepAssigned, func(_, live *corev1.Service) { creating = live == nil })
	at := field.NewPath("spec", "endpoint", s.Field)
	switch refused, cause := refusedField(err); {
	case refused != "" && creating && s.ClusterIP != "":
		return chain.Transient(v1alpha1.ReasonNoExternalEndpoint, "Service %s cannot have its address back yet: %s", s.Name, cause)
	case !strings.HasSuffix(refused, "nodePort"):
		return err
	case s.Chosen == 0:
		return validation.Refuse(at, "the port that was assigned is lost (%s); free it, or choose a free node port here", cause)
	default:
		return validation.Refuse(at, "%s; choose a free node port, or leave the field out to have one assigned", cause)
	}
}

// desired holds only what the spec chose, so that it does not change once a port has been assigned.
func (s Service) desired(cc *controllercontext.Context) *corev1.Service {
	spec := cc.Exposed()
	port := corev1.ServicePort{Name: "https", Port: s.PodPort, TargetPort: intstr.FromInt32(s.PodPort)}
	if spec.Type == v1alpha1.EndpointNodePort {
		port.NodePort = s.Chosen
	} else {
		port.Port = cmp.Or(s.Chosen, s.PodPort)
	}
	desired := &corev1.Service{ObjectMeta: s.ObjectMeta, Spec: corev1.ServiceSpec{
		Type:                     corev1.ServiceType(spec.Type),
		Selector:                 s.Selector,
		Ports:                    []corev1.ServicePort{port},
		LoadBalancerSourceRanges: spec.SourceRanges,
		PublishNotReadyAddresses: s.Unready,
	}}
	if desired.Labels = spec.Labels; spec.Type != v1alpha1.EndpointClusterIP {
		desired.Spec.ExternalTrafficPolicy = spec.ExternalTrafficPolicy
	}
	if spec.LoadBalancerClass != "" {
		desired.Spec.LoadBalancerClass = &spec.LoadBalancerClass
	}
	if strings.Contains(cc.WantedHost, ":") {
		desired.Spec.IPFamilyPolicy = new(corev1.IPFamilyPolicyPreferDualStack)
	}
	return desired
}

// keepAssigned keeps what the management cluster and its load balancer chose.
func (s Service) keepAssigned(next, live *corev1.Service) {
	if next.Spec.Type == corev1.ServiceTypeNodePort {
		next.Spec.Ports[0].NodePort = s.Kept
	}
	if live == nil {
		next.Spec.ClusterIP = s.ClusterIP
	} else if live.Spec.Type == corev1.ServiceTypeLoadBalancer && next.Spec.Type == live.Spec.Type {
		next.Spec.LoadBalancerClass = cmp.Or(next.Spec.LoadBalancerClass, live.Spec.LoadBalancerClass)
		next.Spec.LoadBalancerIP = live.Spec.LoadBalancerIP
	}
}

// refusedField returns the first field of the Service that the API server refused.
func refusedField(err error) (refused, cause string) {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(status) || status.ErrStatus.Details == nil || len(status.ErrStatus.Details.Causes) == 0 {
		return "", ""
	}
	first := status.ErrStatus.Details.Causes[0]
	return first.Field, first.Message
}
