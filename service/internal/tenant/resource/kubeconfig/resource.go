// Package kubeconfig publishes a tenant's admin kubeconfig, proves that it works,
// and opens the session through which later resources work inside the tenant.
package kubeconfig

import (
	"berth.dev/berth/service/internal/owned"
	"berth.dev/berth/service/internal/requirement"
	"berth.dev/berth/service/internal/tenantclient"
)

// Config is what the resource needs.
type Config struct {
	Objects owned.Objects
	Probes  tenantclient.Probes
	Tenants tenantclient.Tenants
}

// Resource is the kubeconfig step of the chain.
type Resource struct {
	config Config
}

// New checks config and returns the resource.
func New(config Config) (*Resource, error) {
	if err := requirement.Check(config); err != nil {
		return nil, err
	}
	return &Resource{config: config}, nil
}

// Name implements chain.Resource.
func (*Resource) Name() string { return "kubeconfig" }
