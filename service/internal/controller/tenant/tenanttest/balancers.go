package tenanttest

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/tenantapi"
)

// Balancers is a simulated tenantapi.Balancers.
type Balancers struct {
	Items []tenantapi.Balancer
	// Pending withholds the items.
	Pending bool
	// Shown has the last status of each Service, by name.
	Shown map[string]tenantapi.BalancerStatus
}

// Balancers implements tenantapi.Balancers.
func (b *Balancers) Balancers(types.NamespacedName) ([]tenantapi.Balancer, bool) {
	return slices.Clone(b.Items), !b.Pending
}

// ShowBalancer implements tenantapi.Balancers.
func (b *Balancers) ShowBalancer(_ context.Context, _ types.NamespacedName, service tenantapi.Balancer, status tenantapi.BalancerStatus) error {
	if b.Shown == nil {
		b.Shown = map[string]tenantapi.BalancerStatus{}
	}
	b.Shown[service.Name.Name] = status
	return nil
}

// PodPool is a pool of one node that is a pod.
func PodPool() v1alpha1.NodePool {
	return v1alpha1.NodePool{
		Spec:   v1alpha1.NodePoolSpec{Pods: &v1alpha1.PoolPods{}},
		Status: v1alpha1.NodePoolStatus{Nodes: []v1alpha1.PoolNode{{Claim: v1alpha1.HostClaim{NodeName: "quick-0"}}}},
	}
}
