// Package nodestatus stores the claims of a pool's pods and microVMs, before anything acts on them.
package nodestatus

// Resource is the nodestatus step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "nodestatus" }
