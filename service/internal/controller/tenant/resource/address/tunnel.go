package address

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/gatewayname"
)

// observeTunnel records whether the tunnel is needed, and where nodes reach it.
func (r *Resource) observeTunnel(ctx context.Context, cc *controllercontext.Context) error {
	status, spec := &cc.Object.Status, cc.Exposed()
	status.Tunnel.Needed = status.Tunnel.Needed || len(cc.Nodes.Items) > 0 || len(cc.OwnNodes()) > 0
	if !key.NeedsTunnelService(cc.Spec, status.Tunnel) {
		status.Tunnel = v1alpha1.TunnelStatus{}
		return nil
	}
	if api := status.Endpoint; api.Type == v1alpha1.EndpointGateway {
		status.Tunnel.Host, status.Tunnel.Port, status.Tunnel.Type = gatewayname.Tunnel.At(api.Host), api.Port, api.Type
		return nil
	}
	service := &corev1.Service{ObjectMeta: key.Tunnel(cc.Object)}
	if found, err := r.config.Objects.Find(ctx, service); !found || !key.Owner(cc.Object).Owns(service) || !exposes(service, spec.Type) {
		return err
	}

	host, port := serviceAddress(service, status.Tunnel.Host)
	// Only a load balancer's tunnel has an address apart from a host that the API was given.
	if spec.Type == v1alpha1.EndpointNodePort || spec.Type == v1alpha1.EndpointClusterIP && spec.Host != "" {
		host = status.Endpoint.Host
	}
	if asked := key.TunnelPort(spec, status.Tunnel); host != "" && port != 0 && (asked == 0 || asked == port) {
		status.Tunnel.Host, status.Tunnel.Port, status.Tunnel.Type = host, port, spec.Type
	}
	return nil
}
