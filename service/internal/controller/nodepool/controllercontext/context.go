// Package controllercontext holds the state of one pass over a NodePool.
package controllercontext

import (
	"cmp"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/nodeprotocol"
	"berth.dev/berth/internal/policyrules"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/pkg/chain"
	"berth.dev/berth/service/internal/tenantapi"
	"berth.dev/berth/service/internal/workers/poolkey"
)

// Context is shared by the resources of a pass.
type Context struct {
	*chain.Pass[*v1alpha1.NodePool]

	// Kind is that of the pool's workers. Filled by poolstatus, as are the fields down to Observed.
	Kind Kind
	// Tenant is the one that the pool's hosts have joined. It is nil if there is none, which only a deletion gets past keep with.
	Tenant *v1alpha1.TenantCluster
	// Former is set in place of Tenant if that has been deleted.
	Former *Former
	// NamespaceDeleted is true if the pool goes with its namespace, and so leaves its hosts as they are.
	NamespaceDeleted bool
	// Nodes are the tenant's. Only a deletion, and the first start of pods and microVMs, go on while they are not known.
	Nodes tenantapi.Nodes
	// Hosts are the workers that the pool has or may claim, in order of name. Their claims follow the writes of the pass.
	Hosts []*v1alpha1.Host
	// Workloads are those of pods and microVMs, by their objects' name.
	Workloads map[string]Workload
	// Observed is true once Hosts has been filled.
	Observed bool

	// Selector, Labels and Taints are the spec's, checked. Filled by acceptspec, as are the fields down to Forbidden. They are empty in a deletion.
	Selector labels.Selector
	Labels   map[string]string
	Taints   []corev1.Taint
	// Mirrors are the spec's, checked.
	Mirrors map[string]string
	// Template stands for the settings whose change replaces a pod or a microVM. It is empty for hosts.
	Template string
	// Policies are those of the namespace, if the pool runs nodes. Forbidden is true if they let it start none.
	Policies  policyrules.Set
	Forbidden bool

	// Forwards are the ports of the tenant's load balancers. Filled by isolation.
	Forwards []nodeprotocol.Forward
	// NodesChanged is true once the pass has changed status.nodes.
	NodesChanged bool
}

// Former is a pool's tenant that has been deleted.
type Former struct {
	// ID is its status.id, if the pool ever learnt that.
	ID string
	// Replaced is true if another tenant now has its name.
	Replaced bool
	// Certain is true if that tenant's Nodes show that it was not rebuilt from this one's backup.
	Certain bool
}

// New wraps a pass.
func New(pass *chain.Pass[*v1alpha1.NodePool]) *Context { return &Context{Pass: pass} }

// Name is the pool's namespace and name.
func (c *Context) Name() types.NamespacedName { return client.ObjectKeyFromObject(c.Object) }

// Selects reports whether a worker matches the spec's selector.
func (c *Context) Selects(host *v1alpha1.Host) bool {
	return c.Selector.Matches(labels.Set(host.Labels))
}

// Members returns the hosts that the pool has claimed and that match, with their Nodes. A nil match takes all.
func (c *Context) Members(match func(Member) bool) []Member {
	var members []Member
	for _, host := range c.Hosts {
		if claim := host.Status.Claim; claim != nil && claim.Owner.UID == c.Object.UID {
			if member := (Member{Host: host, Node: c.nodeOf(claim)}); match == nil || match(member) {
				members = append(members, member)
			}
		}
	}
	return members
}

// nodeOf also knows a Node that has lost its labels, by the record of its settings. A kubelet that has joined uses whichever
// Node has its name, such as one that a restore has brought back from an earlier claim.
func (c *Context) nodeOf(claim *v1alpha1.HostClaim) *tenantapi.Node {
	i, found := slices.BinarySearchFunc(c.Nodes.Items, claim.NodeName, func(n tenantapi.Node, name string) int { return cmp.Compare(n.Name, name) })
	if !found {
		return nil
	}
	inService := claim.Step != v1alpha1.ClaimJoining && !claim.Step.Resets()
	if node := &c.Nodes.Items[i]; inService || node.ClaimID == claim.ID || node.ClaimID == "" && node.Settings != "" {
		return node
	}
	return nil
}

// Settings are the labels and taints that a member's Node is to have.
func (c *Context) Settings(m Member) tenantapi.NodeSettings {
	settings := tenantapi.NodeSettings{Labels: poolkey.NodeLabels(c.Object, m.Host, m.Status.Claim.ID), Taints: c.Taints}
	maps.Copy(settings.Labels, c.Labels)
	return settings
}

// Unsettled reports whether a member's Node lacks its settings, or still has Berth's cordon.
func (c *Context) Unsettled(m Member) bool {
	return m.Node != nil && (m.Node.Cordoned || m.Node.Settings != c.Settings(m).Digest())
}

// Reached reports whether a time has come. If not, it asks for a pass then.
func (c *Context) Reached(deadline time.Time) bool {
	if c.Now.Before(deadline) {
		c.RequeueAfter(deadline.Sub(c.Now))
		return false
	}
	return true
}

// MaxUnavailable is how many nodes may be out of service at once.
func (c *Context) MaxUnavailable() int {
	return Share(cmp.Or(c.Object.Spec.MaxUnavailable, new(intstr.FromInt32(1))), poolkey.Replicas(c.Object))
}

// Share turns a number or a percentage of total into a number. A percentage is rounded down, to no less than 1.
func Share(value *intstr.IntOrString, total int) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, total, false) // The CRD admits no other text.
	if value.Type == intstr.String {
		return max(n, 1)
	}
	return n
}
