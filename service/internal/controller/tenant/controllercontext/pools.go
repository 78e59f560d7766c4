package controllercontext

import (
	"slices"

	"berth.dev/berth/internal/kubeversion"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// PoolOf returns the pool that keeps a Node, or nil for one that is its owner's to look after.
func (c *Context) PoolOf(node tenantapi.Node) *v1alpha1.NodePool {
	for i := range c.Pools {
		if pool := &c.Pools[i]; node.PoolID != "" && pool.Status.ID == node.PoolID {
			return pool
		}
	}
	return nil
}

// BehindInPool reports whether a pool has yet to bring a Node back into service on a version's minor. No step
// waits so for a MachineDeployment, which Cluster API upgrades only after the control plane's last step.
func (c *Context) BehindInPool(node tenantapi.Node, version string) bool {
	return c.PoolOf(node) != nil && (node.Cordoned || node.Version != "" && kubeversion.Minor(node.Version) < kubeversion.Minor(version))
}

// RunsNodes reports whether the tenant has a pool of pods or microVMs.
func (c *Context) RunsNodes() bool {
	return slices.ContainsFunc(c.Pools, func(pool v1alpha1.NodePool) bool { return poolkey.RunsNodes(&pool) })
}

// OwnNodes returns the names of the Nodes that those pools have or are about to have.
func (c *Context) OwnNodes() (names []string) {
	for _, pool := range c.Pools {
		for _, node := range pool.Status.Nodes {
			names = append(names, node.Claim.NodeName)
		}
	}
	return names
}
