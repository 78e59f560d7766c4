// Package balancer describes the management cluster's Services that stand for a tenant's own of type LoadBalancer.
// Each leads to the pods of the tenant's nodes, at the node ports of the tenant's Service, and those lead on to its cluster IP.
package balancer

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/giantswarm/microerror"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
)

// ClusterIPAnnotation holds the cluster IP of the tenant's Service.
const ClusterIPAnnotation = "berth.dev/tenant-cluster-ip"

// Of returns a tenant's, from the cache, in order of name.
func Of(ctx context.Context, reader client.Reader, tenant *v1alpha1.TenantCluster) ([]corev1.Service, error) {
	var list corev1.ServiceList
	if err := reader.List(ctx, &list, client.InNamespace(tenant.Namespace), client.MatchingLabels{v1alpha1.LoadBalancerOfLabel: tenant.Status.ID}); err != nil {
		return nil, microerror.Mask(fmt.Errorf("cannot list the tenant's load balancers: %w", err))
	}
	slices.SortFunc(list.Items, func(a, b corev1.Service) int { return cmp.Compare(a.Name, b.Name) })
	return list.Items, nil
}

// Forwards returns what the nodes must do for the Services.
func Forwards(services []corev1.Service) (forwards []nodeprotocol.Forward) {
	for _, service := range services {
		address, _ := netip.ParseAddr(service.Annotations[ClusterIPAnnotation])
		for _, port := range service.Spec.Ports {
			if address.Is4() {
				forwards = append(forwards, nodeprotocol.Forward{
					UDP: port.Protocol == corev1.ProtocolUDP, Port: uint16(port.TargetPort.IntVal), To: netip.AddrPortFrom(address, uint16(port.Port)),
				})
			}
		}
	}
	return forwards
}
