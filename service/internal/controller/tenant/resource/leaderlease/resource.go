// Package leaderlease removes the controller manager's lease from a tenant whose pods have stopped.
// That program never gives its lease back, so the one that starts next would have to wait for it.
package leaderlease

// Resource is the leaderlease step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "leaderlease" }
