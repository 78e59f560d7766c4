package address

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/tenant/controllercontext"
	"berth.dev/berth/service/internal/controller/tenant/key"
	"berth.dev/berth/service/internal/controller/tenant/validation"
)

const (
	// nodesToConsider bounds the one read of Nodes, which are not cached.
	nodesToConsider = 100
	recheckNodes    = 15 * time.Second
)

// EnsureCreated fills cc.Service and cc.WantedHost, and moves the advertised address when it may.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	service := &corev1.Service{ObjectMeta: key.Object(cc.Object)}
	if found, err := r.config.Objects.Find(ctx, service); err != nil {
		return err
	} else if found && key.Owner(cc.Object).Owns(service) {
		cc.Service = service
	}

	if err := r.chooseNodeWidePorts(ctx, cc); err != nil {
		return err
	}
	current, spec := cc.Object.Status.Endpoint, cc.Spec.Endpoint
	wanted := wantedAddress(spec, current, cc.Service, r.config.DefaultHost)
	if spec.Type == v1alpha1.EndpointGateway {
		wanted = gatewayAddress(cc.Name(), current, cc.Service, r.config.Gateway)
	}
	if wanted.Source == v1alpha1.HostFromNode && wanted.Host == "" {
		var nodes corev1.NodeList
		if err := r.config.Objects.Live.List(ctx, &nodes, client.Limit(nodesToConsider)); err != nil {
			return microerror.Mask(err)
		}
		if wanted.Host = nodeAddress(nodes.Items); wanted.Host == "" {
			cc.RequeueAfter(recheckNodes)
		}
	}
	cc.WantedHost = cmp.Or(wanted.Host, current.Host)
	// Kubeconfigs and nodes may know the address of data that has run under an earlier object.
	known := cc.History().Started() || cc.Record != nil && cc.Record.Version != "" && cc.Record.ID != key.NewID(cc.Object)
	cc.Object.Status.Endpoint = advertise(spec, current, wanted, known, cc.Workload.Serves(wanted.Host))
	return r.observeTunnel(ctx, cc)
}

// nodeAddress prefers a ready node's external address to an internal one.
func nodeAddress(nodes []corev1.Node) string {
	for _, addressType := range []corev1.NodeAddressType{corev1.NodeExternalIP, corev1.NodeInternalIP} {
		for i := range nodes {
			ready := slices.ContainsFunc(nodes[i].Status.Conditions, func(c corev1.NodeCondition) bool {
				return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
			})
			for _, address := range nodes[i].Status.Addresses {
				if host, ok := validation.Host(address.Address); ok && ready && address.Type == addressType {
					return host
				}
			}
		}
	}
	return ""
}

// EnsureDeleted does nothing: the address stays in the status, from where cleanup keeps it.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
