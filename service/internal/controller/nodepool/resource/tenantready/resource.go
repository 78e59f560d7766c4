// Package tenantready holds a pool's work on its workers while the tenant does not serve.
package tenantready

// Resource is the tenantready step of the chain.
type Resource struct{}

// New returns the resource.
func New() (*Resource, error) { return &Resource{}, nil }

// Name implements chain.Resource.
func (*Resource) Name() string { return "tenantready" }
