// Package progress moves a pool's claims on, by what their agents and Nodes report and by the clock.
package progress

// Resource is the progress step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "progress" }
