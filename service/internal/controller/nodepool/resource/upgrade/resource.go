// Package upgrade chooses the nodes that move to the tenant's version, or to the pool's settings, next.
package upgrade

// Resource is the upgrade step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "upgrade" }
