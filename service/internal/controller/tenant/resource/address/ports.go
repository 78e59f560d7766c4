package address

import (
	"cmp"
	"context"
	"hash/crc32"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/validation"
)

// A tenant's ports on the nodes come from below the node ports and the kernel's ephemeral ones.
const (
	firstNodeWidePort = 20000
	nodeWidePorts     = 10000
)

// chooseNodeWidePorts fills in cc.Spec where a load balancer takes its Service's port on every node, as k3s's does.
// The default would take the port of the management cluster's own API, and no two tenants can share one.
func (r *Resource) chooseNodeWidePorts(ctx context.Context, cc *controllercontext.Context) error {
	spec, status := &cc.Spec.Endpoint, cc.Object.Status
	if !r.config.LoadBalancerOnNodes || spec.Type != v1alpha1.EndpointLoadBalancer || spec.LoadBalancerClass != "" {
		return nil
	}
	choose := func(name string, port *int32, service metav1.ObjectMeta, lastType v1alpha1.EndpointType, last int32) error {
		live := &corev1.Service{ObjectMeta: service}
		if found, err := r.config.Objects.Find(ctx, live); err != nil {
			return err
		} else if found && exposes(live, spec.Type) {
			last = key.ServicePort(live)
		} else if lastType != spec.Type {
			last = 0
		}
		if *port == key.APIPort && last != key.APIPort {
			*port = 0
			cc.Report(validation.Refuse(field.NewPath("spec", "endpoint", name),
				"this cluster's load balancers take their port on every node, where %d is its own API's; choose another, or leave the field out", key.APIPort))
		}
		if *port = cmp.Or(*port, last); *port != 0 {
			return nil
		}
		var services corev1.ServiceList
		err := r.config.Objects.Client.List(ctx, &services, client.UnsafeDisableDeepCopy)
		*port = freePort(service.Name, services.Items)
		return microerror.Mask(err)
	}
	err := choose("port", &spec.Port, key.Object(cc.Object), status.Endpoint.Type, status.Endpoint.Port)
	if err != nil || spec.TunnelPort == 0 && !status.Tunnel.Needed && len(cc.Nodes.Items)+len(cc.OwnNodes()) == 0 {
		return err
	}
	return choose("tunnelPort", &spec.TunnelPort, key.Tunnel(cc.Object), status.Tunnel.Type, status.Tunnel.Port)
}

// freePort starts at a point that follows from the Service's name, so that tenants which are made together choose apart.
func freePort(name string, services []corev1.Service) int32 {
	taken := sets.New[int32]()
	for i := range services {
		taken.Insert(key.ServicePort(&services[i]))
	}
	offset := int32(crc32.ChecksumIEEE([]byte(name)) % nodeWidePorts)
	for tries := 0; tries < nodeWidePorts && taken.Has(firstNodeWidePort+offset); tries++ {
		offset = (offset + 1) % nodeWidePorts
	}
	return firstNodeWidePort + offset
}
