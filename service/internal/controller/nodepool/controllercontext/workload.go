package controllercontext

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/tenantstate"
	"berth.dev/berth/pkg/apis/berth/v1alpha1"
	"berth.dev/berth/service/internal/kube/podhealth"
)

// Workload is what runs a node that is a pod or a microVM.
type Workload struct {
	// Deployment is nil if there is none.
	Deployment *appsv1.Deployment
	// Pods are all of its pods, and Pod is the newest that is neither being deleted nor has ended.
	Pods []corev1.Pod
	Pod  *corev1.Pod
}

// Ready reports whether the node's kubelet runs, and has reported to the tenant since it started.
func (w Workload) Ready() bool { return w.Pod != nil && podhealth.Of(w.Pod).Ready }

// Named names the Deployment, Secret and disk of a node.
func (c *Context) Named(node v1alpha1.PoolNode) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: c.Object.Namespace, Name: node.ObjectName}
}

// NodeOf returns the entry of the status for a worker, or nil.
func (c *Context) NodeOf(host *v1alpha1.Host) *v1alpha1.PoolNode {
	nodes := c.Object.Status.Nodes
	if i := slices.IndexFunc(nodes, func(n v1alpha1.PoolNode) bool { return n.Claim.NodeName == host.Name }); i >= 0 {
		return &nodes[i]
	}
	return nil
}

// Resting reports whether the pool's pods and microVMs are to be stopped, as their tenant is.
func (c *Context) Resting() bool {
	t := c.Tenant
	return t == nil || t.DeletionTimestamp != nil || tenantstate.Hibernated(t) || t.Status.Sleep.Stopped()
}

// Running returns the members whose pods are to run.
func (c *Context) Running() []Member {
	if !c.RunsNodes() || c.Resting() {
		return nil
	}
	return c.Members(func(m Member) bool { return !m.Status.Claim.Step.Resets() })
}

// TenantSpec is the one by which the tenant runs.
func (c *Context) TenantSpec() *v1alpha1.TenantClusterSpec {
	return tenantstate.InForce(c.Tenant)
}
