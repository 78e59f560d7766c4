// Package placement chooses the workers that a pool claims, replaces and releases.
package placement

// Resource is the placement step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "placement" }
