package kube

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AddNamespacedKind lets the cluster's clients use a kind that only one command needs. Call it before the first request.
func (c *Cluster) AddNamespacedKind(kind schema.GroupVersionKind) {
	c.RESTMapper().(*meta.DefaultRESTMapper).Add(kind, meta.RESTScopeNamespace)
}
