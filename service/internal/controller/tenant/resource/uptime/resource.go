// Package uptime counts the time for which a control plane has pods.
package uptime

// Resource is the uptime step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "uptime" }
