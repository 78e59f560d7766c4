package isolation

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/controller/nodepool/controllercontext"
	"berth.dev/berth/service/internal/kube/owned"
	"berth.dev/berth/service/internal/kube/podspec"
	"berth.dev/berth/service/internal/workers/balancer"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// EnsureCreated fills cc.Forwards. If the policy cannot be applied the pass ends, so no pod starts without it.
func (r *Resource) EnsureCreated(ctx context.Context, cc *controllercontext.Context) error {
	if len(cc.Running()) == 0 {
		return nil
	}
	services, err := balancer.Of(ctx, r.config.Objects.Client, cc.Tenant)
	if err != nil {
		return err
	}
	cc.Forwards = balancer.Forwards(services)
	return owned.Apply(ctx, r.config.Objects, poolkey.Objects(cc.Object), r.networkPolicy(cc))
}

// networkPolicy leaves the nodes DNS, each other, their own control plane and tunnel, and whatever lies outside the blocked ranges.
func (r *Resource) networkPolicy(cc *controllercontext.Context) *networkingv1.NetworkPolicy {
	id := cc.Tenant.Status.ID
	nodes, overlay := podspec.Pods(podspec.NodesOf(id)), podspec.Ports(corev1.ProtocolUDP, nodeprotocol.OverlayPort)
	open := podspec.Ports(corev1.ProtocolTCP, nodeprotocol.HealthPort)
	for _, forward := range cc.Forwards {
		open = append(open, podspec.Ports(corev1.Protocol(strings.ToUpper(forward.Protocol())), int32(forward.Port))...)
	}
	own := []networkingv1.NetworkPolicyEgressRule{
		{To: nodes, Ports: overlay},
		{To: podspec.Pods(podspec.ControlPlaneOf(id)), Ports: podspec.Ports(corev1.ProtocolTCP, podspec.APIPort)},
		{To: podspec.Pods(podspec.TunnelOf(id)), Ports: podspec.Ports(corev1.ProtocolTCP, podspec.TunnelAgentPort)},
	}
	allowed := podspec.ToRanges(slices.Concat(r.config.AllowedRanges, cc.Policies.WorkerRanges()))
	return &networkingv1.NetworkPolicy{ObjectMeta: poolkey.Named(cc.Object, ""), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.PoolIDLabel: poolkey.ID(cc.Object)}},
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{From: nodes, Ports: overlay}, {Ports: open}},
		Egress:      slices.Concat(podspec.DNS(), own, podspec.Outside(r.config.BlockedRanges, true), allowed),
	}}
}

// EnsureDeleted does nothing: the policy goes with the pool, and so after its pods.
func (*Resource) EnsureDeleted(context.Context, *controllercontext.Context) error { return nil }
