// Package adoptpods keeps the pods of Berth 0.2.0 through the upgrade. They record no inputs, so it notes those in the status.
package adoptpods

// Resource is the adoptpods step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "adoptpods" }
